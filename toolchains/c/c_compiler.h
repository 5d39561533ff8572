#ifndef RECLAIM_TOOLCHAINS_C_C_COMPILER_H_
#define RECLAIM_TOOLCHAINS_C_C_COMPILER_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "reclaim/backends/c/emit_c.h"
#include "reclaim/system/cache.h"
#include "reclaim/system/console.h"
#include "reclaim/system/process.h"

namespace reclaim {

struct CCompiler {
  std::vector<std::string> command = {"cc"};
  // These follow our own, and so win over them.
  std::vector<std::string> flags;
  std::vector<std::string> link_flags;

  // As CC, CFLAGS and LDFLAGS say.
  static CCompiler FromEnvironment(std::string otherwise = "cc");
};

// What a language's own tools ask of a build.
struct BuildRecipe {
  // C that another command compiles.
  struct Unit {
    std::string source;
    Process compiler;
  };

  // Unless CC names one.
  std::string compiler = "cc";
  // Where the relative paths of the flags below start, if not here.
  std::filesystem::path folder;
  std::vector<std::string> c_flags;
  std::vector<Unit> units;
  // If it has no words, the compiler links.
  Process linker;
  // Before and after the user's.
  std::vector<std::string> link_flags, last_link_flags;
};

struct NativeJob {
  const CProgram& program;
  // The user's C files, objects and libraries.
  std::vector<std::string> other_files;
  // The name under which those can include the program's header.
  std::string header_name = "program.h";
  // How many files to compile at a time.
  int jobs = 1;
  BuildRecipe recipe;
  // Either may be null.
  Cache* cache = nullptr;
  const Console* console = nullptr;
  // Whether to ask the linker what it reads.
  bool lists_inputs = false;
};

struct NativeProgram {
  std::filesystem::path executable;
  // What the compiler said, though it succeeded.
  std::string warnings;
  // If they are asked for and known: the tools, and the files that they read.
  std::vector<std::filesystem::path> inputs;
};

// Builds an executable inside `folder`, where the compiler keeps its temporary files too.
absl::StatusOr<NativeProgram> CompileC(CCompiler compiler, const NativeJob& job,
                                       const std::filesystem::path& folder);

}  // namespace reclaim

#endif  // RECLAIM_TOOLCHAINS_C_C_COMPILER_H_
