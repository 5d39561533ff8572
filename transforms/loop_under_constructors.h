#ifndef RECLAIM_TRANSFORMS_LOOP_UNDER_CONSTRUCTORS_H_
#define RECLAIM_TRANSFORMS_LOOP_UNDER_CONSTRUCTORS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct LoopUnderConstructorsStats {
  int64_t calls_looped = 0;
};

// Tail recursion modulo constructor: a function that returns a cell, perhaps nested, around a call
// of itself builds the cell first, with a hole, and loops to fill it.
//
//   %r = call @map %rest                 %c = construct Cons %y, undef
//   %c = construct Cons %y, %r     =>    %next = extend Cons.1 %hole, %c
//   return %c                            jump ^again(%rest, %next)
//
// Every other return fills the hole, also one that passes an exception on. Whatever follows the
// call must have no effect, and must not use its result in any other way. Functions that call each
// other so, or in tail position, become one loop, of which each has a copy.
//
// A cell around several calls of one function is left alone, unless the last descends into such a
// cell. To allocate a new one between its subtrees scatters a tree over the free list once it is
// freed.
//
// Needs: the closed stage, after inlining.
// Costs: near linear.
absl::StatusOr<LoopUnderConstructorsStats> LoopUnderConstructors(Module& module);

Pass LoopUnderConstructorsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_LOOP_UNDER_CONSTRUCTORS_H_
