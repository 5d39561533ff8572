#ifndef RECLAIM_TRANSFORMS_HOIST_CLOSURES_H_
#define RECLAIM_TRANSFORMS_HOIST_CLOSURES_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct HoistClosuresStats {
  int64_t closures_hoisted = 0;
};

// Makes the closure of a nested function outside the loops that bind none of its free variables.
// The nesting tree says how far that is, as it does for MimIR's scheduler.
//
//   for i in 0..n {                           let scale = fn(x) { x * k }
//     keep(i, fn(x) { x * k }) }       =>     for i in 0..n { keep(i, scale) }
//
// It leaves a loop only if every round makes it, so at worst a loop that never runs makes one
// closure for nothing. A module with destructors is left alone, since what is captured would die
// elsewhere.
//
// Needs: the open stage, best after SSA construction.
// Costs: near linear.
absl::StatusOr<HoistClosuresStats> HoistClosures(Module& module);

Pass HoistClosuresPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_HOIST_CLOSURES_H_
