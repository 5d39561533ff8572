#ifndef RECLAIM_TRANSFORMS_COUNT_REFERENCES_H_
#define RECLAIM_TRANSFORMS_COUNT_REFERENCES_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct CountReferencesStats {
  int64_t retains = 0;
  int64_t releases = 0;
  int64_t edges_split = 0;
};

// Writes out every retain and release, for all references that are not static.
//
//   fn twice(%x: List):                  fn twice(%x: List):
//     %p = construct Pair %x, %x    =>     %y = retain %x
//     return %p                            %p = construct Pair %y, %x
//                                          return %p
//
// An owned reference is released at its last use, or on the edge where it dies. A `free` of a
// counted block goes. A closure of a function that borrows gets a wrapper that owns, and a
// parameter that a tail call could not borrow becomes owned. Counts cannot free a cycle, so each
// write that may close one gets the flag `cycle`.
//
// It follows Lean's scheme (Ullrich and de Moura, 2019).
//
// Needs: the buffered stage.
// Gives: the explicit stage, in which each owned value is consumed once on every path.
// Costs: near linear.
absl::StatusOr<CountReferencesStats> CountReferences(Module& module);

Pass CountReferencesPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_COUNT_REFERENCES_H_
