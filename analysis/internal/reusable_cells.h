#ifndef RECLAIM_ANALYSIS_INTERNAL_REUSABLE_CELLS_H_
#define RECLAIM_ANALYSIS_INTERNAL_REUSABLE_CELLS_H_

#include <vector>

#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/internal/layout.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

// The values whose cell could be reused if the function owned them: their constructor is known at
// some point, below which they are dead and a cell of the same size is made.
//
// Needs: no unreachable blocks.
// Costs: near linear.
std::vector<ValueId> FindReusableCells(const Module& module, const Function& function,
                                       FunctionAnalyses& analyses, const Layouts& layouts,
                                       Remarks* remarks);

// The calls that could build their result in such a cell, if they made it themselves. `built` has,
// for each function, the constructor of the new cell that it always returns, if any.
std::vector<InstId> FindCallsThatCouldReuse(const Module& module, const Function& function,
                                            FunctionAnalyses& analyses, const Layouts& layouts,
                                            const IdMap<FuncId, CtorId>& built);

// For each `release` in the explicit stage, the constructor that its operand is known to have
// there, from a `match` or a read of a field, if any.
//
// Costs: near linear.
IdMap<InstId, CtorId> FindReleasedConstructors(const Module& module, const Function& function,
                                               FunctionAnalyses& analyses);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_REUSABLE_CELLS_H_
