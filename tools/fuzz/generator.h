#ifndef RECLAIM_TOOLS_FUZZ_GENERATOR_H_
#define RECLAIM_TOOLS_FUZZ_GENERATOR_H_

#include <cstdint>
#include <string>

namespace reclaim {

// A random program in the text form, the same for the same seed. It is well typed, has no undefined
// behaviour and no heap cycle, and ends, though perhaps with a trap or after very long.
//
// It has data, strings, arrays, closures, `any`, slots, heap pointers, globals, recursion, tail
// calls and irreducible loops. Some programs call the C of foreign.h, and have destructors.
std::string GenerateProgram(uint64_t seed);

}  // namespace reclaim

#endif  // RECLAIM_TOOLS_FUZZ_GENERATOR_H_
