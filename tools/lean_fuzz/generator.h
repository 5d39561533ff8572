#ifndef RECLAIM_TOOLS_LEAN_FUZZ_GENERATOR_H_
#define RECLAIM_TOOLS_LEAN_FUZZ_GENERATOR_H_

#include <cstdint>
#include <set>
#include <string>

namespace reclaim::lean_fuzz {

// Declarations for four modules. `left` and `right` each need `base`, and `top` needs them all.
// `top` ends with `entry : UInt64 → IO UInt32`.
struct Program {
  uint64_t seed = 0;
  std::string base, left, right, top;
  std::set<std::string> features;
};

// A well-typed Lean program that ends quickly, and whose output depends on its input alone.
Program GenerateProgram(uint64_t seed);

}  // namespace reclaim::lean_fuzz

#endif  // RECLAIM_TOOLS_LEAN_FUZZ_GENERATOR_H_
