#ifndef RECLAIM_TRANSFORMS_UNBRANCH_TOTALS_H_
#define RECLAIM_TRANSFORMS_UNBRANCH_TOTALS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct UnbranchTotalsStats {
  int64_t branches_removed = 0;
};

// In a counted loop over arrays, replaces a branch that only adds to integers by arithmetic. A C
// compiler can then vectorise the loop, and the processor has nothing to guess.
//
//   if c { n = n + 1; t = t + x }      =>      n = n + (c as i64); t = t + select(c, x, 0)
//
// Needs: the closed stage, best after the passes that learn from branches.
// Costs: near linear.
absl::StatusOr<UnbranchTotalsStats> UnbranchTotals(Module& module);

Pass UnbranchTotalsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_UNBRANCH_TOTALS_H_
