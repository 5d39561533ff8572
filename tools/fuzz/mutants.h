#ifndef RECLAIM_TOOLS_FUZZ_MUTANTS_H_
#define RECLAIM_TOOLS_FUZZ_MUTANTS_H_

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "reclaim/ir/module.h"

namespace reclaim {

struct MutantCounts {
  int64_t tried = 0;
  // They fault, leak, or behave differently in the interpreter.
  int64_t harmful = 0;
  int64_t rejected = 0;

  std::string ToString() const;
};

// Tests the ownership checker against the interpreter. Each mutant of the explicit-stage `module`
// has one retain, release or free dropped, doubled or moved. It is an error if the checker accepts
// a harmful one.
absl::Status TryMutants(const Module& module, int count, std::mt19937_64& random,
                        MutantCounts& counts, const std::vector<std::string>& arguments = {});

}  // namespace reclaim

#endif  // RECLAIM_TOOLS_FUZZ_MUTANTS_H_
