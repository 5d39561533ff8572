#ifndef RECLAIM_TRANSFORMS_INTERLEAVE_SUMS_H_
#define RECLAIM_TRANSFORMS_INTERLEAVE_SUMS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct InterleaveSumsStats {
  int64_t loops_interleaved = 0;
  int64_t loops_interchanged = 0;
};

// Runs the inner loops of several rounds of an outer loop as one. Each sum keeps its order, but no
// longer waits for its last addition.
//
//   for j { s = 0; for k { s += a[k] * b[j, k] }; c[j] = s }
//     =>  for j by 8 { s0..s7 = 0; for k { s0 += a[k] * b[j, k]; s1 += ... }; c[j] = s0; ... }
//
// That is unroll-and-jam, for a short inner loop that sums floats. One that reads down columns is
// interchanged instead, with the sums of 1,024 rounds in an array, so that it reads along rows. The
// inner loop must have no branch and no effect, and the same range in each round.
//
// Needs: the closed stage, best after `check-first`.
// Costs: linear.
absl::StatusOr<InterleaveSumsStats> InterleaveSums(Module& module);

Pass InterleaveSumsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_INTERLEAVE_SUMS_H_
