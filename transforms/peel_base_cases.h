#ifndef RECLAIM_TRANSFORMS_PEEL_BASE_CASES_H_
#define RECLAIM_TRANSFORMS_PEEL_BASE_CASES_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct PeelBaseCasesStats {
  int64_t calls_peeled = 0;
};

// Half of the calls in a recursion that branches end at once. Where a function begins with a cheap
// test of numbers for that, its recursive callers make the test themselves.
//
//   let left = sort(half)        =>        let left = if len(half) < 2 { half } else { sort(half) }
//
// A `match` stays in the callee: walks over trees are no faster for moving it.
//
// Needs: the explicit stage. It is best last, since other passes know more of a plain call.
// Costs: near linear.
absl::StatusOr<PeelBaseCasesStats> PeelBaseCases(Module& module);

Pass PeelBaseCasesPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_PEEL_BASE_CASES_H_
