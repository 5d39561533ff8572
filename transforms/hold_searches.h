#ifndef RECLAIM_TRANSFORMS_HOLD_SEARCHES_H_
#define RECLAIM_TRANSFORMS_HOLD_SEARCHES_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct HoldSearchesStats {
  int64_t searches_held = 0;
};

// Keeps the start of a structure alive while a loop searches it, so that the loop borrows each cell
// instead of taking it apart. A search is a walk along fields that builds nothing and can end
// early.
//
//   jump ^find(%env)                            jump ^find(%env)
//   ^find(%e): ... jump ^find(%rest)      =>    ^find(%e): ... jump ^find(%rest)
//   ^found: return %value                       ^found: keep %env; return %value
//
// A walk to the end is left to free what is unique as it goes. So is a module with destructors.
//
// Needs: the buffered stage, best before `infer-borrows`.
// Costs: near linear.
absl::StatusOr<HoldSearchesStats> HoldSearches(Module& module);

Pass HoldSearchesPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_HOLD_SEARCHES_H_
