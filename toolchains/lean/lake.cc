#include "reclaim/toolchains/lean/lake.h"

#include <algorithm>

#include "nlohmann/json.hpp"
#include "re2/re2.h"
#include "reclaim/base/status.h"
#include "reclaim/system/files.h"
#include "reclaim/system/process.h"

namespace reclaim {

// The text of Describe.lean.
std::string_view LakeDescriberSource();

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LakeExecutable::Module, name, source, files, build_flags, flags)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LakeExecutable, target, file, modules, supports_interpreter,
                                   compiler, compiler_is_bundled, compiler_flags, link_words,
                                   lean_link_words, environment)

std::string WithoutReplays(std::string_view said) {
  static constexpr LazyRE2 kHeading = {
      R"(\S+ \[\d+/\d+\](?: \(Optional\))? (\w+) |(Some required) )"};
  std::string fresh;
  bool is_replayed = false;
  while (!said.empty()) {
    const std::string_view line = said.substr(0, std::min(said.find('\n'), said.size() - 1) + 1);
    said.remove_prefix(line.size());
    if (std::string_view rest = line, verb; RE2::Consume(&rest, *kHeading, &verb))
      is_replayed = verb == "Replayed";
    if (!is_replayed) fresh += line;
  }
  return fresh;
}

absl::StatusOr<LakeExecutable> BuildWithLake(const LeanToolchain& lean,
                                             const std::filesystem::path& project,
                                             const std::string& name, const Console& console) {
  RECLAIM_ASSIGN_OR_RETURN(Process lake,
                           lean.Script("the reader of Lake's model", LakeDescriberSource(),
                                       EnvironmentVariable("LEAN_PATH"), console));
  RECLAIM_ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Create());
  const std::filesystem::path answer = scratch.path() / "executable.json";
  lake.words.insert(lake.words.begin() + 1,
                    "--plugin=" + (lean.prefix() / "lib/lean/libLake_shared.so").string());
  lake.words.push_back(answer);
  if (!name.empty()) lake.words.push_back(name);
  lake.folder = project;
  Captured said;
  {
    const Progress progress(console, "Building with Lake");
    RECLAIM_ASSIGN_OR_RETURN(said, Capture(lake));
  }
  if (said.status != 0)
    return absl::InvalidArgumentError(WithoutReplays(said.output) + WithoutReplays(said.errors));
  console.err << WithoutReplays(said.output) << WithoutReplays(said.errors);
  RECLAIM_ASSIGN_OR_RETURN(const std::string text, ReadFile(answer));
  try {
    return nlohmann::json::parse(text).get<LakeExecutable>();
  } catch (const nlohmann::json::exception& error) {
    return lean.Refusal("its Lake describes a project in another way", error.what());
  }
}

}  // namespace reclaim
