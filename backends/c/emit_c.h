#ifndef RECLAIM_BACKENDS_C_EMIT_C_H_
#define RECLAIM_BACKENDS_C_EMIT_C_H_

#include <string>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"

namespace reclaim {

struct EmitCOptions {
  // Count allocations and reference operations, and report them at exit.
  bool stats = false;
};

struct CProgram {
  // One self-contained file: `cc -O2 FILE -lm -pthread` builds it. It has a `main` if the module
  // has.
  std::string source;
  // Declares the exported functions, and what C code needs to handle references.
  std::string header;
};

// Translates a module to C11. Tail calls take constant stack at any optimisation level. Names and
// strings of the module reach the output only as data.
//
// Needs: the explicit stage, verified and checked.
// Costs: near linear.
absl::StatusOr<CProgram> EmitC(const Module& module, const EmitCOptions& options = {});

}  // namespace reclaim

#endif  // RECLAIM_BACKENDS_C_EMIT_C_H_
