#include "reclaim/testdata/golden.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "reclaim/backends/c/emit_c.h"
#include "reclaim/backends/runtime/sources.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/ir/text/printer.h"
#include "reclaim/pipeline/compile.h"
#include "reclaim/system/files.h"

namespace reclaim {
namespace {

std::string WithoutRuntime(std::string_view c) {
  return absl::StrReplaceAll(c, {{RuntimeCommonHeader(), "// runtime: common header\n"},
                                 {RuntimeCommonSource(), "// runtime: common\n"},
                                 {RuntimeObjectsHeader(), "// runtime: objects header\n"},
                                 {RuntimeObjectsSource(), "// runtime: objects\n"},
                                 {RuntimeReservationSource(), "// runtime: reservation\n"},
                                 {RuntimeTextSource(), "// runtime: text\n"},
                                 {RuntimeOverflowSource(), "// runtime: overflow\n"},
                                 {RuntimeStartSource(), "// runtime: start\n"},
                                 {RuntimeUnloadSource(), "// runtime: unload\n"},
                                 {RuntimeHandlesHeader(), "// runtime: handles header\n"},
                                 {RuntimeHandlesSource(), "// runtime: handles\n"},
                                 {RuntimeProfileSource(), "// runtime: profile\n"}});
}

}  // namespace

std::vector<std::string> GoldenPrograms() {
  std::vector<std::string> programs;
  for (const char* folder : {"benchmarks/workloads", "testdata/arrays", "testdata/examples"}) {
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      if (entry.path().extension() == ".rir") programs.push_back(entry.path());
    }
  }
  std::ranges::sort(programs);
  return programs;
}

std::vector<std::string> GoldenPaths(const std::string& program) {
  const std::filesystem::path source = program;
  const std::string stem =
      std::filesystem::path(kGoldenFolder) / source.parent_path().filename() / source.stem();
  return {absl::StrCat(stem, ".rir.golden"), absl::StrCat(stem, ".c.golden")};
}

absl::StatusOr<std::vector<GoldenFile>> MakeGoldenFiles(const std::string& program) {
  RECLAIM_ASSIGN_OR_RETURN(const std::string text, ReadFile(program));
  RECLAIM_ASSIGN_OR_RETURN(Module module, Parse(text, program));
  RECLAIM_RETURN_IF_ERROR(Compile(module));
  RECLAIM_ASSIGN_OR_RETURN(const CProgram c, EmitC(module));
  const std::vector<std::string> paths = GoldenPaths(program);
  return std::vector<GoldenFile>{{paths[0], Print(module)}, {paths[1], WithoutRuntime(c.source)}};
}

}  // namespace reclaim
