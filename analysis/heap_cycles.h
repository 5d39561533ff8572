#ifndef RECLAIM_ANALYSIS_HEAP_CYCLES_H_
#define RECLAIM_ANALYSIS_HEAP_CYCLES_H_

#include <vector>

#include "reclaim/ir/diagnostic.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Warns of each store that might close a cycle, which counting cannot free: one whose value may, by
// its type, lead back to the memory that it is stored in. Immutable data alone cannot form a cycle.
//
// Needs: the closed stage or later, so that what closures capture is explicit.
// Costs: linear.
std::vector<Diagnostic> FindHeapCycles(const Module& module);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_HEAP_CYCLES_H_
