#ifndef RECLAIM_TRANSFORMS_PRUNE_SIGNATURES_H_
#define RECLAIM_TRANSFORMS_PRUNE_SIGNATURES_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct PruneSignaturesStats {
  int64_t params_removed = 0;
  int64_t results_removed = 0;
};

// Drops the parameters that a function does not need, and the results that no caller does, also
// where they only travel round a recursion. What only computed them goes too.
//
//   fn first(%a, %b): return %a, %a          fn first(%a): return %a
//   %x, %y = call @first %p, %q        =>    %x = call @first %p
//
// Only functions whose callers are all known change.
//
// Needs: the closed stage.
// Costs: near linear.
absl::StatusOr<PruneSignaturesStats> PruneSignatures(Module& module);

Pass PruneSignaturesPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_PRUNE_SIGNATURES_H_
