#ifndef RECLAIM_TRANSFORMS_SPECIALIZE_CALLS_H_
#define RECLAIM_TRANSFORMS_SPECIALIZE_CALLS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct SpecializeCallsStats {
  int64_t versions_made = 0;
  int64_t calls_redirected = 0;
};

// Gives a function that only applies a closure, or hands it on to such a function, a version for
// each closure that it is known to receive. The version takes the captured values instead.
//
//   %f = closure @add %n
//   call @map %xs, %f        =>     call @map_add %xs, %n
//
// The version starts by making the closure itself; simplification then calls its code directly.
//
// Needs: the closed stage, simplified.
// Costs: linear; the module grows by a constant factor at most.
absl::StatusOr<SpecializeCallsStats> SpecializeCalls(Module& module);

Pass SpecializeCallsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_SPECIALIZE_CALLS_H_
