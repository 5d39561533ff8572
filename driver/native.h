#ifndef RECLAIM_DRIVER_NATIVE_H_
#define RECLAIM_DRIVER_NATIVE_H_

#include <filesystem>

#include "absl/status/statusor.h"
#include "reclaim/backends/c/emit_c.h"
#include "reclaim/driver/console.h"
#include "reclaim/driver/files.h"
#include "reclaim/driver/flags.h"
#include "reclaim/driver/program.h"

namespace reclaim {

// An executable in a folder that goes away with it.
struct Executable {
  TemporaryFolder folder;
  std::filesystem::path path;
  std::vector<ProfileSite> sites;
};

// Emits the program, which is in the explicit stage, with its runtime.
absl::StatusOr<CProgram> EmitProgram(const Program& program, EmitCOptions options);

// Emits it, and compiles it with the other files of the command line.
absl::StatusOr<Executable> BuildExecutable(const Program& program, EmitCOptions options,
                                           const CommandLine& line, const Console& console);

// An error unless the files after the first can be linked, and `links` says that they will be.
absl::Status CheckOtherFiles(const CommandLine& line, bool links);

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_NATIVE_H_
