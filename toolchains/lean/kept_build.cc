#include "reclaim/toolchains/lean/kept_build.h"

#include <unistd.h>

#include <algorithm>
#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "nlohmann/json.hpp"
#include "reclaim/base/status.h"
#include "reclaim/toolchains/lean/lake.h"

namespace reclaim {
namespace {

namespace fs = std::filesystem;

// In CBOR, since a path need not be UTF-8.
struct Record {
  std::map<std::string, std::string> stamps;
  std::vector<std::string> lake, lakes_environment, environment;
  std::string project, executable;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, stamps, lake, lakes_environment, environment, project,
                                   executable)

bool IsCurrent(const Record& record) {
  return std::ranges::all_of(record.stamps,
                             [](const auto& file) { return Stamp(file.first) == file.second; });
}

// The variables that choose a tool, or tell it where to look.
std::string EnvironmentOfTools() {
  std::vector<std::string> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry, name = setting.substr(0, setting.find('='));
    if (name == "CC" || name.ends_with("FLAGS") || name.ends_with("PATH") ||
        name.starts_with("LAKE") || name.starts_with("ELAN") || name.starts_with("GCC") ||
        (name.starts_with("LEAN") && name != "LEAN_STACK_SIZE_KB"))
      settings.emplace_back(setting);
  }
  std::ranges::sort(settings);
  return absl::StrJoin(settings, "\n");
}

}  // namespace

KeptBuild::KeptBuild(Cache::Place place, std::string_view command) : cache_(std::move(place)) {
  std::error_code ignored;
  key_ = absl::StrCat("the build of ", command, "\n", fs::current_path(ignored).string(), "\n",
                      Stamp("/proc/self/exe"), "\n", EnvironmentOfTools());
}

absl::StatusOr<std::optional<Executable>> KeptBuild::Find(const Console& console) {
  const std::optional<std::string> entry = cache_.Get(key_);
  if (!entry) return std::nullopt;
  const auto record = nlohmann::json::from_cbor(*entry).get<Record>();
  if (!IsCurrent(record)) return std::nullopt;
  absl::StatusOr<Captured> said;
  {
    const Progress progress(console, "Building with Lake");
    said = Capture({record.lake, record.lakes_environment, record.project});
  }
  // A whole build will meet the same failure, and report it.
  if (!said.ok() || said->status != 0) return std::nullopt;
  console.err << WithoutReplays(said->output) << WithoutReplays(said->errors);
  const std::optional<std::string> contents =
      IsCurrent(record) ? cache_.Get(record.executable) : std::nullopt;
  if (!contents) return std::nullopt;
  RECLAIM_ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Create());
  const fs::path path = folder.path() / "program";
  RECLAIM_RETURN_IF_ERROR(WriteFile(path, *contents, /*executable=*/true));
  return Executable{.folder = std::move(folder), .path = path, .environment = record.environment};
}

void KeptBuild::Keep(const Program::Origin& origin, const Executable& executable) {
  const absl::StatusOr<std::string> contents = ReadFile(executable.path);
  if (!cache_.is_on() || !contents.ok() || executable.inputs.empty()) return;
  Record record{.lake = origin.refresh.words,
                .lakes_environment = origin.refresh.environment,
                .environment = executable.environment,
                .project = origin.refresh.folder,
                .executable = "the executable " + Fingerprint(*contents)};
  for (const std::vector<fs::path>* files : {&origin.files, &executable.inputs}) {
    for (const fs::path& file : *files) {
      record.stamps[file] = Stamp(file);
      // The build may have seen it before that.
      if (std::error_code absent; fs::last_write_time(file, absent) > origin.read_from) return;
    }
  }
  std::string encoded;
  nlohmann::json::to_cbor(record, encoded);
  cache_.Put(record.executable, *contents);
  cache_.Put(key_, encoded);
}

}  // namespace reclaim
