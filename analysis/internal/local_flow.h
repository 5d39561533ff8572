#ifndef RECLAIM_ANALYSIS_INTERNAL_LOCAL_FLOW_H_
#define RECLAIM_ANALYSIS_INTERNAL_LOCAL_FLOW_H_

#include <vector>

#include "reclaim/base/digraph.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// The part of value flow that stays in one function, for work that runs on each function apart. The
// ends of an arc are the indices of values.

// From each argument of an edge to its block parameter.
std::vector<Arc> JumpArcs(const Function& function);

// For each value that is read from a field: the read at the top of its chain, whose object is no
// field.
IdMap<ValueId, const Inst*> FirstReads(const Function& function);

// From each reference to the results that are borrowed from it: fields, views, derived pointers.
std::vector<Arc> LoanArcs(const Module& module, const Function& function);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_LOCAL_FLOW_H_
