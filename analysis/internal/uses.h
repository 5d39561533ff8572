#ifndef RECLAIM_ANALYSIS_INTERNAL_USES_H_
#define RECLAIM_ANALYSIS_INTERNAL_USES_H_

#include "reclaim/ir/function.h"

namespace reclaim {

// How many operands and edge arguments name each value.
IdMap<ValueId, uint32_t> CountUses(const Function& function);

// Where each instruction stands in its block, from 0.
IdMap<InstId, uint32_t> PositionsInBlocks(const Function& function);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_USES_H_
