#ifndef RECLAIM_TOOLCHAINS_C_OBJECTS_H_
#define RECLAIM_TOOLCHAINS_C_OBJECTS_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "reclaim/system/cache.h"
#include "reclaim/system/console.h"
#include "reclaim/system/process.h"

namespace reclaim {

// One C file to compile.
struct Compilation {
  // Without the file, and without `-c`.
  Process compiler;
  std::filesystem::path source, object;
  // If the source includes nothing but this, or what this includes. It is preprocessed instead.
  std::filesystem::path only_header;
};

struct Workshop {
  // Holds the emitted sources, the objects, and the compiler's temporary files.
  std::filesystem::path folder;
  int jobs = 1;
  // Either may be null.
  Cache* cache = nullptr;
  const Console* console = nullptr;
};

struct CompilerReport {
  // What the compiler said, though it succeeded.
  std::string warnings;
  // If all the objects could be kept: the compilers, and the files that they read.
  std::vector<std::filesystem::path> inputs;
};

// Runs a compiler or a linker, and gives what it said.
absl::StatusOr<std::string> RunCompiler(const Process& process,
                                        const std::filesystem::path& folder);

// Makes the objects, or takes them from the cache. There the key is the command, the compiler's
// account of itself, and the preprocessed source, so any change of a header counts. Flags that
// read or write other files keep an object out of it.
absl::StatusOr<CompilerReport> MakeObjects(absl::Span<const Compilation> compilations,
                                           const Workshop& workshop);

}  // namespace reclaim

#endif  // RECLAIM_TOOLCHAINS_C_OBJECTS_H_
