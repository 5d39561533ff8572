#ifndef RECLAIM_DRIVER_C_COMPILER_H_
#define RECLAIM_DRIVER_C_COMPILER_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "reclaim/backends/c/emit_c.h"
#include "reclaim/driver/process.h"

namespace reclaim {

struct CCompiler {
  std::vector<std::string> command = {"cc"};
  // These follow our own, and so win over them.
  std::vector<std::string> flags;
  std::vector<std::string> link_flags;
  // If it has no words, the compiler links.
  Process linker;

  // As CC, CFLAGS and LDFLAGS say.
  static CCompiler FromEnvironment();
};

struct NativeJob {
  const CProgram& program;
  // The user's C files, objects and libraries.
  std::vector<std::string> other_files;
  // The name under which those can include the program's header.
  std::string header_name = "program.h";
  // How many files to compile at a time.
  int jobs = 1;
};

struct NativeProgram {
  std::filesystem::path executable;
  // What the compiler said, though it succeeded.
  std::string warnings;
};

// Builds an executable inside `folder`, where the compiler keeps its temporary files too.
absl::StatusOr<NativeProgram> CompileC(const CCompiler& compiler, const NativeJob& job,
                                       const std::filesystem::path& folder);

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_C_COMPILER_H_
