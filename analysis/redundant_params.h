#ifndef RECLAIM_ANALYSIS_REDUNDANT_PARAMS_H_
#define RECLAIM_ANALYSIS_REDUNDANT_PARAMS_H_

#include <utility>
#include <vector>

#include "reclaim/ir/function.h"

namespace reclaim {

// The block parameters that only ever receive one value, each with that value. Cycles of
// parameters are seen through.
//
// Needs: no unreachable blocks.
// Costs: near linear.
std::vector<std::pair<ValueId, ValueId>> FindRedundantParams(const Function& function);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_REDUNDANT_PARAMS_H_
