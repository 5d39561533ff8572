#ifndef RECLAIM_ANALYSIS_INTERNAL_LOOP_DEPTHS_H_
#define RECLAIM_ANALYSIS_INTERNAL_LOOP_DEPTHS_H_

#include "reclaim/analysis/call_graph.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// For each block of each function, the most loops and recursions round it on any chain of direct
// calls.
//
// Costs: near linear.
IdMap<FuncId, IdMap<BlockId, uint32_t>> LoopDepths(const Module& module, const CallGraph& calls);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_LOOP_DEPTHS_H_
