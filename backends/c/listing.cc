#include "reclaim/backends/c/listing.h"

#include <bit>
#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "reclaim/backends/c/c_text.h"

namespace reclaim::c {
namespace {

// Roughly what GCC takes for a byte, by effort.
constexpr size_t kNanoseconds[] = {11'000, 3'000, 1'300, 300};
// And for the head of a file.
constexpr double kHeadMicroseconds = 20'000;

}  // namespace

bool Cutter::CutsAfter(std::string_view name, size_t size) {
  since_cut_ += size;
  if (since_cut_ < half_ || (since_cut_ < 4 * half_ && StableHash(name) % half_ >= size))
    return false;
  since_cut_ = 0;
  return true;
}

void Listing::Declare(const std::string& name, std::string_view text) {
  declarations_[name] += text;
}

void Listing::Define(std::string name, std::string text, Effort effort, std::string beside) {
  if (effort != Effort::kData) bytes_of_code_ += text.size();
  definitions_.push_back({std::move(name), std::move(text), effort, std::move(beside)});
}

std::string Listing::Preamble(const File& file, std::string_view more) const {
  absl::flat_hash_map<std::string_view, const std::string*> own_data;
  for (const Definition* definition : file) {
    if (definition->effort == Effort::kData) own_data[definition->name] = &definition->text;
  }
  std::string preamble;
  absl::flat_hash_set<const std::string*> seen;
  // With whether what it mentions has been declared.
  std::vector<std::pair<const std::string*, bool>> pending;
  const auto want = [&](std::string_view name) {
    const auto declared = declarations_.find(name);
    if (declared == declarations_.end()) return;
    const auto own = own_data.find(name);
    const std::string* text = own == own_data.end() ? &declared->second : own->second;
    if (!seen.contains(text)) pending.emplace_back(text, false);
  };
  const auto declare = [&](std::string_view name) {
    for (want(name); !pending.empty();) {
      const auto [text, is_ready] = pending.back();
      pending.pop_back();
      if (is_ready) preamble += *text;
      if (!seen.insert(text).second) continue;
      pending.emplace_back(text, true);
      ForEachIdentifier(*text, want);
    }
  };
  for (const Definition* definition : file)
    ForEachIdentifier(definition->effort == Effort::kData ? definition->name : definition->text,
                      declare);
  ForEachIdentifier(more, declare);
  return preamble;
}

std::string Listing::CodeOf(const File& file) {
  std::string code;
  for (const Definition* definition : file) {
    if (definition->effort != Effort::kData) code += definition->text;
  }
  return code;
}

std::string Listing::FirstFile(const Setting& setting, std::string_view head,
                               const File& file) const {
  return absl::StrCat(head, Preamble(file, setting.entry_points), setting.before,
                      setting.entry_points, setting.after, CodeOf(file));
}

CProgram Listing::InOneFile(const Setting& setting) const {
  File file;
  for (const Definition& definition : definitions_) file.push_back(&definition);
  return {.source = FirstFile(setting, setting.head, file)};
}

// Optimised code, other code and data each fill files of their own. So an edit that only moves
// lines, and with them the places in messages, compiles no code again.
std::vector<Listing::File> Listing::Distribute(size_t file_microseconds) const {
  const auto cost = [](const Definition& definition) {
    return definition.text.size() * kNanoseconds[static_cast<int>(definition.effort)] / 1000;
  };
  absl::flat_hash_map<std::string_view, std::vector<const Definition*>> companions;
  double total = 0;
  for (const Definition& definition : definitions_) {
    total += static_cast<double>(cost(definition));
    if (!definition.beside.empty()) companions[definition.beside].push_back(&definition);
  }
  const size_t usual = std::max(
      file_microseconds, std::bit_floor(static_cast<size_t>(std::sqrt(total * kHeadMicroseconds))));
  std::vector<File> files;
  for (const Effort kind : {Effort::kFull, Effort::kLight, Effort::kData}) {
    Cutter cutter(usual);
    bool starts_file = true;
    for (const Definition& definition : definitions_) {
      if (!definition.beside.empty() ||
          kind != (definition.effort == Effort::kPlain ? Effort::kLight : definition.effort))
        continue;
      if (starts_file) files.emplace_back();
      files.back().push_back(&definition);
      size_t size = cost(definition);
      for (const Definition* companion : companions[definition.name]) {
        files.back().push_back(companion);
        size += cost(*companion);
      }
      starts_file = cutter.CutsAfter(definition.name, size);
    }
  }
  return files;
}

CProgram Listing::InFiles(const Setting& setting, size_t file_microseconds) const {
  const std::string include = absl::StrCat("#include \"", CProgram::kSharedName, "\"\n");
  CProgram program{.source = FirstFile(setting, include, {}), .shared = setting.head};
  for (const File& file : Distribute(file_microseconds))
    program.parts.push_back(absl::StrCat(include, Preamble(file, ""), CodeOf(file)));
  return program;
}

}  // namespace reclaim::c
