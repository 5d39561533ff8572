#ifndef RECLAIM_TOOLCHAINS_C_NATIVE_H_
#define RECLAIM_TOOLCHAINS_C_NATIVE_H_

#include "reclaim/system/console.h"
#include "reclaim/system/files.h"
#include "reclaim/toolchains/c/program.h"

namespace reclaim {

// An executable in a folder that goes away with it.
struct Executable {
  TemporaryFolder folder;
  std::filesystem::path path;
  std::vector<ProfileSite> sites;
  // NAME=VALUE, for running it.
  std::vector<std::string> environment;
  // For a program with an origin: what the C compiler and the linker read, if that is known.
  std::vector<std::filesystem::path> inputs;
};

// Emits the program, which is in the explicit stage, with its runtime.
absl::StatusOr<CProgram> EmitProgram(const Program& program, EmitCOptions options);

// Emits it, and compiles it with those of `files` that follow the first, its source.
absl::StatusOr<Executable> BuildExecutable(const Program& program, EmitCOptions options,
                                           const std::vector<std::string>& files,
                                           const Console& console);

}  // namespace reclaim

#endif  // RECLAIM_TOOLCHAINS_C_NATIVE_H_
