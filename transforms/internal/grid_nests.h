#ifndef RECLAIM_TRANSFORMS_INTERNAL_GRID_NESTS_H_
#define RECLAIM_TRANSFORMS_INTERNAL_GRID_NESTS_H_

#include <optional>

#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/internal/counted_loops.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Two loops over a rectangle, whose rounds can run in any order. Nothing in them traps or has an
// effect. What they carry is a total of integers, or an array of which each round touches a place
// of its own.
struct GridNest {
  CountedLoop outer, inner;

  // How a value moves with this one of the two counters. None if it also depends on the other.
  std::optional<CountedLoops::Stride> Along(const CountedLoops& loops, ValueId counter,
                                            ValueId value) const {
    return loops.StrideOf({.header = outer.header, .counter = counter}, value);
  }
};

// `uses` is from `CountUses`.
//
// Costs: bounded.
std::optional<GridNest> FindGridNest(const Function& function, const CountedLoops& loops,
                                     const Effects& effects, const IdMap<ValueId, uint32_t>& uses,
                                     const CountedLoop& inner);

// Makes the inner loop the outer one. No block or edge changes.
void SwapLoops(Module& module, Function& function, const CountedLoops& loops, const GridNest& nest);

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_INTERNAL_GRID_NESTS_H_
