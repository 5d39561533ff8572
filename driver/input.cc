#include "reclaim/driver/input.h"

#include <filesystem>
#include <istream>
#include <iterator>
#include <ostream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/driver/files.h"
#include "reclaim/driver/lean_input.h"
#include "reclaim/frontends/bril/bril.h"
#include "reclaim/ir/text/parser.h"

namespace reclaim {
namespace {

constexpr size_t kMaxInputBytes = size_t{256} << 20;

absl::StatusOr<std::string> ReadStream(std::istream& in) {
  std::string text, chunk(1 << 16, '\0');
  while (in.read(chunk.data(), std::ssize(chunk)).gcount() > 0) {
    text.append(chunk, 0, in.gcount());
    if (text.size() > kMaxInputBytes)
      return UsageError(
          absl::StrCat("the input is larger than the limit of ", kMaxInputBytes >> 20, " MiB"));
  }
  return text;
}

// C that is pasted into a larger file.
absl::StatusOr<std::string> ReadSource(const std::filesystem::path& path) {
  RECLAIM_ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kMaxInputBytes));
  return absl::StrCat(WithoutByteOrderMark(text), "\n");
}

bool LooksLikeBril(std::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(WithoutByteOrderMark(text));
  return text.starts_with('@') || text.starts_with('{') || text.starts_with('#') ||
         text.starts_with("from");
}

absl::StatusOr<Module> LoadText(const CommandLine& line, const Console& console) {
  if (line.files.empty()) return UsageError("no input file; see --help");
  const bool is_stdin = line.files[0] == "-";
  const std::string path = is_stdin ? "<stdin>" : line.files[0];
  RECLAIM_ASSIGN_OR_RETURN(const std::string text,
                           is_stdin ? ReadStream(console.in) : ReadFile(path, kMaxInputBytes));
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, ":1:1: error: the file is in UTF-16; save it as UTF-8"));
  }
  const std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
  if (extension == ".rir" || (extension != ".bril" && extension != ".json" && !LooksLikeBril(text)))
    return Parse(text, path);
  return ParseBril(text, path,
                   {line.Values("-I"), [](const std::string& imported) {
                      absl::StatusOr<std::string> contents = ReadFile(imported, kMaxInputBytes);
                      return contents.ok() ? std::optional(*std::move(contents)) : std::nullopt;
                    }});
}

}  // namespace

absl::StatusOr<Program> LoadInput(const CommandLine& line, const Console& console, bool is_native) {
  RECLAIM_ASSIGN_OR_RETURN(const int jobs, Jobs(line));
  Program program;
  if (IsLeanInput(line)) {
    RECLAIM_ASSIGN_OR_RETURN(program, LoadLean(line, console, is_native));
  } else {
    RECLAIM_ASSIGN_OR_RETURN(program.module, LoadText(line, console));
  }
  if (line.Has("--runtime")) {
    if (program.runtime) return UsageError("a Lean program has its runtime already");
    std::filesystem::path path = line.Value("--runtime");
    program.runtime.emplace();
    RECLAIM_ASSIGN_OR_RETURN(program.runtime->header, ReadSource(path));
    RECLAIM_ASSIGN_OR_RETURN(program.runtime->source, ReadSource(path.replace_extension(".c")));
  }
  program.module.jobs = jobs;
  return program;
}

absl::Status WriteOutput(const CommandLine& line, const Console& console, std::string_view contents,
                         std::string_view flag, bool executable) {
  const std::string path = line.Value(flag, "-");
  if (path == "-") {
    return console.out << contents << std::flush
               ? absl::OkStatus()
               : absl::FailedPreconditionError("error: cannot write to standard output");
  }
  for (const std::string& input : line.files) {
    std::error_code ignored;
    if (std::filesystem::equivalent(input, path, ignored))
      return UsageError(absl::StrCat("the output would overwrite the input ", Quote(input)));
  }
  return WriteFile(path, contents, executable);
}

}  // namespace reclaim
