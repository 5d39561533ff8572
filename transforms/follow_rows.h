#ifndef RECLAIM_TRANSFORMS_FOLLOW_ROWS_H_
#define RECLAIM_TRANSFORMS_FOLLOW_ROWS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct FollowRowsStats {
  int64_t nests_swapped = 0;
  int64_t arrays_turned = 0;
};

// Makes inner loops run along rows, which the cache and vector instructions need. It may swap two
// loops whose rounds do not depend on each other, and store a temporary matrix as its transpose.
// Both are chosen together, for the accesses in the deepest loops first.
//
//   for i { for j { b[i, j] = a[j, i] } }            for j { for i { b[j, i] = a[j, i] } }
//   for i { for j { s += b[j, i] * 0.5 } }    =>     for i { for j { s += b[i, j] * 0.5 } }
//
// Needs: the closed stage, best after checks have been proved or moved out of loops.
// Costs: near linear.
absl::StatusOr<FollowRowsStats> FollowRows(Module& module);

Pass FollowRowsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_FOLLOW_ROWS_H_
