#ifndef RECLAIM_TRANSFORMS_SINK_ALLOCATIONS_H_
#define RECLAIM_TRANSFORMS_SINK_ALLOCATIONS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct SinkAllocationsStats {
  int64_t allocations_sunk = 0;
};

// Moves each array allocation down to just before its first use, but never into a loop. Hoisting
// that enabled nothing thus holds no memory for longer.
//
//   %r = blank %n; %p = blank %m; ...      =>     %p = blank %m; ...; %r = blank %n
//   blit %r, ...                                  blit %r, ...
//
// Needs: the buffered stage.
// Costs: near linear.
absl::StatusOr<SinkAllocationsStats> SinkAllocations(Module& module);

Pass SinkAllocationsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_SINK_ALLOCATIONS_H_
