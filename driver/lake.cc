#include "reclaim/driver/lake.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/driver/files.h"
#include "reclaim/driver/flags.h"
#include "reclaim/driver/process.h"

namespace reclaim {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<std::string> OnlyExecutable(const fs::path& project) {
  std::vector<std::string> names;
  const bool is_lean = fs::exists(project / "lakefile.lean");
  RECLAIM_ASSIGN_OR_RETURN(const std::string text,
                           ReadFile(project / (is_lean ? "lakefile.lean" : "lakefile.toml")));
  const RE2 declaration(
      is_lean ? R"re((?m)^(?:@\[[^\]]*\])?\s*lean_exe\s+(?:"|«)?([^\s"»]+))re"
              : R"re((?ms)^\s*\[\[\s*lean_exe\s*\]\].*?^\s*name\s*=\s*["']([^"']+))re");
  std::string_view rest = text;
  for (std::string name; RE2::FindAndConsume(&rest, declaration, &name);) names.push_back(name);
  if (names.size() == 1) return names[0];
  return UsageError(names.empty() ? "the Lake project has no `lean_exe`"
                                  : "choose one of the project's executables with --exe: " +
                                        absl::StrJoin(names, ", "));
}

// Lake keeps the linker's arguments in a file. The objects of modules come first, the root's
// before all, and Lean's own libraries last.
absl::Status ReadLinkWords(const fs::path& project, const std::string& arguments,
                           LakeExecutable& result) {
  for (const std::string_view line : absl::StrSplit(arguments, '\n', absl::SkipEmpty())) {
    const std::string word =
        absl::StrReplaceAll(line.starts_with('"') ? line.substr(1, line.size() - 2) : line,
                            {{"\\\\", "\\"}, {"\\\"", "\""}});
    if (std::string module;
        RE2::FullMatch(word, R"(.*/ir/(.*)\.c\.o(?:\.export|\.noexport)?)", &module)) {
      if (result.root_module.empty())
        result.root_module = absl::StrReplaceAll(module, {{"/", "."}});
    } else {
      const bool is_path = !word.starts_with('-') && fs::exists(project / word);
      result.link_words.push_back(is_path ? (project / word).string() : word);
    }
  }
  return result.root_module.empty()
             ? absl::FailedPreconditionError("error: Lake linked no Lean module")
             : absl::OkStatus();
}

}  // namespace

absl::StatusOr<LakeExecutable> BuildWithLake(const LeanToolchain& lean, const fs::path& project,
                                             std::string name) {
  if (!fs::exists(project / "lakefile.lean") && !fs::exists(project / "lakefile.toml")) {
    return UsageError(absl::StrCat(Quote(project.string()),
                                   " is a folder, but has no lakefile.lean or lakefile.toml"));
  }
  if (name.empty()) {
    RECLAIM_ASSIGN_OR_RETURN(name, OnlyExecutable(project));
  }
  const auto lake = [&](std::vector<std::string> words) -> absl::StatusOr<Captured> {
    Process process = lean.Tool("lake", std::move(words));
    process.folder = project;
    RECLAIM_ASSIGN_OR_RETURN(Captured said, Capture(process));
    if (said.status != 0) return absl::InvalidArgumentError(said.output + said.errors);
    return said;
  };
  RECLAIM_ASSIGN_OR_RETURN(const Captured built, lake({"query", "--quiet", name + ":exe"}));
  LakeExecutable result{.messages = built.errors};
  RECLAIM_ASSIGN_OR_RETURN(
      const std::string arguments,
      ReadFile(project / (built.output.substr(0, built.output.find('\n')) + ".rsp")));
  RECLAIM_RETURN_IF_ERROR(ReadLinkWords(fs::absolute(project), arguments, result));
  RECLAIM_ASSIGN_OR_RETURN(const Captured environment, lake({"env"}));
  RE2::PartialMatch(environment.output, "(?m)^LEAN_PATH=(.*)$", &result.module_path);
  RE2::PartialMatch(environment.output, "(?m)^LEAN_SRC_PATH=(.*)$", &result.source_path);
  return result;
}

}  // namespace reclaim
