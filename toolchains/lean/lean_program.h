#ifndef RECLAIM_TOOLCHAINS_LEAN_LEAN_PROGRAM_H_
#define RECLAIM_TOOLCHAINS_LEAN_LEAN_PROGRAM_H_

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "reclaim/system/console.h"
#include "reclaim/toolchains/c/program.h"
#include "reclaim/toolchains/lean/lean_toolchain.h"

namespace reclaim {

struct LeanRequest {
  // One of these: a file, the folder of a Lake project, or all the code of a compiled module.
  std::filesystem::path file, project;
  std::string module;
  // Which executable of the project.
  std::string executable;
  // The program will count its allocations.
  bool counts = false;
  // Its C must be one file, though parts of a project have flags of their own.
  bool one_file = false;
  int jobs = 1;
};

// What our runtime for Lean has in every program.
CRuntime LeanRuntimeText();

// Has Lean or Lake compile the input, and gives it as IR, with its runtime and the way to link it.
absl::StatusOr<Program> LoadLeanProgram(const LeanToolchain& lean, const LeanRequest& request,
                                        const Console& console);

}  // namespace reclaim

#endif  // RECLAIM_TOOLCHAINS_LEAN_LEAN_PROGRAM_H_
