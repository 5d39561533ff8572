#ifndef RECLAIM_TOOLS_LEAN_FUZZ_LAYOUT_H_
#define RECLAIM_TOOLS_LEAN_FUZZ_LAYOUT_H_

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "reclaim/tools/lean_fuzz/generator.h"

namespace reclaim::lean_fuzz {

struct LeanModule {
  std::string name, text;
};

// One executable for all the programs, which runs the one whose seed is its first argument. Each
// module follows its imports, and the last holds nothing but `main`.
std::vector<LeanModule> LayOutModules(absl::Span<const Program> programs);

// The same for one program, as a single file.
std::string LayOutFile(const Program& program);

}  // namespace reclaim::lean_fuzz

#endif  // RECLAIM_TOOLS_LEAN_FUZZ_LAYOUT_H_
