#ifndef RECLAIM_TRANSFORMS_SETTLE_RAISES_H_
#define RECLAIM_TRANSFORMS_SETTLE_RAISES_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct SettleRaisesStats {
  int64_t tests_decided = 0;
  int64_t tests_moved = 0;
};

// Decides each `raising` whose answer is known, so that only calls that can raise are tested. Where
// the answer is known on some ways into a block, it becomes a parameter, for `thread-jumps`.
//
//   %y = call @length %x               %y = call @length %x
//   %failed = raising            =>    %failed = const false
//
// A function can raise if an exception can reach one of its returns, and a closure if any of its
// type can.
//
// Needs: the closed stage.
// Costs: linear.
absl::StatusOr<SettleRaisesStats> SettleRaises(Module& module);

Pass SettleRaisesPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_SETTLE_RAISES_H_
