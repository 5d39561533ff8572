#ifndef RECLAIM_TRANSFORMS_HOIST_ALLOCATIONS_H_
#define RECLAIM_TRANSFORMS_HOIST_ALLOCATIONS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct HoistAllocationsStats {
  int64_t destinations_hoisted = 0;
};

// Moves the destination of each copy above the place where its source is made, with the indices and
// sizes that it depends on, so that coalescing can build the source there.
//
//   %t = blank %n; ...fill %t...            %u = make_unique %m
//   %u = make_unique %m              =>     %t = blank %n; ...fill %t...
//   blit (slice %u, %i), %t                 blit (slice %u, %i), %t
//
// Nothing leaves a loop or an arm of a branch. An allocation never passes a `require` or a trap of
// the program's own, a size check passes only code without effects, and `make_unique` passes only
// code that can release no alias of its array.
//
// The idea is from Futhark.
//
// Needs: the buffered stage.
// Costs: near linear; in a function that would take more, the rest stays where it is.
absl::StatusOr<HoistAllocationsStats> HoistAllocations(Module& module);

Pass HoistAllocationsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_HOIST_ALLOCATIONS_H_
