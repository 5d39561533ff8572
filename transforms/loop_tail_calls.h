#ifndef RECLAIM_TRANSFORMS_LOOP_TAIL_CALLS_H_
#define RECLAIM_TRANSFORMS_LOOP_TAIL_CALLS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct LoopTailCallsStats {
  int64_t calls_looped = 0;
};

// Turns a function's tail calls of itself into jumps, so that it can be inlined and its state kept
// in registers. Parameters that are passed on unchanged stay out of the loop.
//
//   fn f(%n, %k): ... tail_call @f %m, %k     =>     fn f(%n0, %k): jump ^again(%n0)
//                                                    ^again(%n): ... jump ^again(%m)
//
// Needs: the closed stage.
// Costs: near linear.
absl::StatusOr<LoopTailCallsStats> LoopTailCalls(Module& module);

Pass LoopTailCallsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_LOOP_TAIL_CALLS_H_
