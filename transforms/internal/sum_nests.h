#ifndef RECLAIM_TRANSFORMS_INTERNAL_SUM_NESTS_H_
#define RECLAIM_TRANSFORMS_INTERNAL_SUM_NESTS_H_

#include <optional>

#include "absl/types/span.h"
#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/internal/counted_loops.h"
#include "reclaim/ir/builder.h"

namespace reclaim {

// A loop that is a block, then an inner loop of one block, and then more. The inner loops of
// several rounds can run in any order: they have no effect, need nothing from the round before, and
// have the same range.
struct SumNest {
  const CountedLoop &outer, &inner;
  absl::Span<const BlockId> rest;
  // Of one round of the inner loop, roughly in cycles.
  int cost = 0;
};

std::optional<SumNest> FindSumNest(const Module& module, const Function& function,
                                   const CountedLoops& loops, const Effects& effects,
                                   const CountedLoop& outer);

// Whether the inner loop reads down columns, of which the outer one picks neighbours.
bool ReadsColumns(const Module& module, const Function& function, const CountedLoops& loops,
                  const SumNest& nest);

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_INTERNAL_SUM_NESTS_H_
