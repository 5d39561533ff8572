#ifndef RECLAIM_TRANSFORMS_INTERNAL_FUSION_PLAN_H_
#define RECLAIM_TRANSFORMS_INTERNAL_FUSION_PLAN_H_

#include <vector>

#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/internal/array_producers.h"
#include "reclaim/analysis/internal/counted_loops.h"
#include "reclaim/analysis/shapes.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

struct Fusion {
  Producer producer;
  // Each `dim`, `index`, `slice` and `transpose` of its array or of a view of that, views before
  // their uses.
  std::vector<InstId> uses;
  // If the producer has a state: the loop that is to carry it.
  const CountedLoop* carrier = nullptr;
};

struct FusionPlan {
  // None reads its array in the loops of another.
  std::vector<Fusion> fusions;
  // These overwrite all of what another has made.
  std::vector<Producer> overwriters;
  // These read down columns, and only their transposes are used. They are better made as those.
  std::vector<Producer> turned;
  // Why the others stay.
  Remarks refusals;
};

// Decides which temporaries of a function to fuse next, readers before what they read.
//
// Needs: straightened loops.
// Costs: near linear.
FusionPlan PlanFusions(const Module& module, const Function& function, const CountedLoops& loops,
                       const Effects& effects, const IdMap<FuncId, bool>& updaters,
                       bool for_threads);

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_INTERNAL_FUSION_PLAN_H_
