#include "reclaim/ir/diagnostic.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "reclaim/base/text.h"

namespace reclaim {
namespace {

// A generated program may be one enormous line, which helps nobody.
constexpr size_t kLongestQuotedLine = 200;

bool StartsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

}  // namespace

uint32_t Sources::Add(std::string_view path, std::string_view text) {
  // So that no parser needs to know other ends of lines.
  File file{std::string(path),
            absl::StrReplaceAll(WithoutByteOrderMark(text), {{"\r\n", "\n"}, {"\r", "\n"}}),
            {0}};
  for (size_t i = 0; i < file.text.size(); ++i) {
    if (file.text[i] == '\n') file.line_starts.push_back(i + 1);
  }
  files_.push_back(std::make_shared<const File>(std::move(file)));
  return files_.size() - 1;
}

uint32_t Sources::AddLibrary(std::string_view path) {
  files_.push_back(std::make_shared<const File>(File{std::string(path), "", {0}, true}));
  return files_.size() - 1;
}

std::string_view Sources::Line(Location location) const {
  if (!location.known() || location.file >= files_.size()) return "";
  const File& file = *files_[location.file];
  if (location.line > file.line_starts.size()) return "";
  const std::string_view rest = text(location.file).substr(file.line_starts[location.line - 1]);
  return rest.substr(0, rest.find('\n'));
}

Location Sources::LocationOf(uint32_t file, size_t byte_offset) const {
  const std::vector<size_t>& starts = files_[file]->line_starts;
  const auto next = std::upper_bound(starts.begin(), starts.end(), byte_offset);
  const std::string_view before = text(file).substr(next[-1], byte_offset - next[-1]);
  return {file, static_cast<uint32_t>(next - starts.begin()),
          static_cast<uint32_t>(std::count_if(before.begin(), before.end(), StartsCharacter) + 1)};
}

std::string Sources::Describe(Location location) const {
  if (location.file >= files_.size()) return "<module>";
  if (!location.known()) return std::string(path(location.file));
  return absl::StrCat(path(location.file), ":", location.line, ":", location.column);
}

void Sources::AppendMessage(Location location, std::string_view label, std::string_view message,
                            std::string& out) const {
  absl::StrAppend(&out, out.empty() ? "" : "\n", Describe(location), ": ", label, ": ", message);
  const std::string_view line = Line(location);
  const bool printable = std::none_of(
      line.begin(), line.end(), [](unsigned char byte) { return byte < ' ' && byte != '\t'; });
  if (line.empty() || line.size() > kLongestQuotedLine || !printable) return;
  std::string indent;
  for (char byte : line) {
    if (indent.size() + 1 >= location.column) break;
    if (StartsCharacter(byte)) indent += byte == '\t' ? '\t' : ' ';
  }
  absl::StrAppend(&out, "\n", line, "\n", indent, "^");
}

std::string Sources::Render(const Diagnostic& diagnostic) const {
  std::string out;
  const bool is_error = diagnostic.severity == Diagnostic::Severity::kError;
  AppendMessage(diagnostic.location, is_error ? "error" : "warning", diagnostic.message, out);
  for (const Note& note : diagnostic.notes) AppendMessage(note.location, "note", note.message, out);
  return out;
}

absl::Status Sources::ToStatus(absl::Span<const Diagnostic> diagnostics) const {
  std::string out;
  for (const Diagnostic& diagnostic : diagnostics) {
    absl::StrAppend(&out, out.empty() ? "" : "\n", Render(diagnostic));
  }
  return out.empty() ? absl::OkStatus() : absl::InvalidArgumentError(out);
}

absl::Status Sources::Error(Location location, std::string_view message) const {
  return absl::InvalidArgumentError(Render({location, std::string(message)}));
}

}  // namespace reclaim
