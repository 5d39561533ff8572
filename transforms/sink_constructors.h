#ifndef RECLAIM_TRANSFORMS_SINK_CONSTRUCTORS_H_
#define RECLAIM_TRANSFORMS_SINK_CONSTRUCTORS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct SinkConstructorsStats {
  int64_t objects_sunk = 0;
};

// Moves the making of a cell, a box or a closure into the branches that need it. The others then
// allocate nothing, and tests of its fields need no references of their own.
//
//   %p = construct Pair %a, %b            branch %c, ^yes, ^no
//   branch %c, ^yes, ^no           =>     ^yes: %p = construct Pair %a, %b; return %p
//   ^yes: return %p
//
// It never moves past a join, so no path makes the object twice or in a loop.
//
// Needs: the closed stage.
// Costs: linear; an object with more than 16 uses, or a use more than 64 blocks away, stays.
absl::StatusOr<SinkConstructorsStats> SinkConstructors(Module& module);

Pass SinkConstructorsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_SINK_CONSTRUCTORS_H_
