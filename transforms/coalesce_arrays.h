#ifndef RECLAIM_TRANSFORMS_COALESCE_ARRAYS_H_
#define RECLAIM_TRANSFORMS_COALESCE_ARRAYS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

struct CoalesceArraysStats {
  int64_t copies_removed = 0;
  int64_t calls_given_destination = 0;
};

// Builds an array of scalars in the place that it would be copied to (Futhark's short-circuiting).
//
//   %t = blank %n; ...fill %t...            %t = fit (window %u, %i), %n; ...fill %t...
//   blit (slice %u, %i), %t          =>     same_shape (slice %u, %i), %t
//
// The source must be new (on every arm of a branch), be dead after the copy, and be made after the
// destination and its indices; and nothing in between may touch the part of the destination that it
// has overwritten. A callee that returns a new array gets a version that takes the destination.
//
// The copy's checks stay where they were, so traps keep their order: a source that does not fit is
// built in scratch memory, and the program traps as it would have.
//
// Needs: the buffered stage, best after hoisting.
// Costs: near linear; in a function that would take more, the remaining copies stay.
absl::StatusOr<CoalesceArraysStats> CoalesceArrays(Module& module, Remarks* remarks = nullptr);

Pass CoalesceArraysPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_COALESCE_ARRAYS_H_
