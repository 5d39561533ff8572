#ifndef RECLAIM_TRANSFORMS_MERGE_LOOPS_H_
#define RECLAIM_TRANSFORMS_MERGE_LOOPS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct MergeLoopsStats {
  int64_t loops_merged = 0;
};

// Merges neighbouring loops over one range that read the same array. It is then read once, and if
// it is a temporary, `fuse-arrays` can remove it.
//
//   for i in 0..n { s = s + a[i] }
//   for i in 0..n { m = max(m, a[i]) }      =>      for i in 0..n { s = s + a[i]; m = max(m, a[i])
//   }
//
// The first must have no effect, not even a trap. The second must not need its results, end early,
// or update what it reads.
//
// Needs: the closed stage, best after `check-first`.
// Costs: near linear.
absl::StatusOr<MergeLoopsStats> MergeLoops(Module& module);

Pass MergeLoopsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_MERGE_LOOPS_H_
