#ifndef RECLAIM_ANALYSIS_INTERNAL_CERTAIN_COPIES_H_
#define RECLAIM_ANALYSIS_INTERNAL_CERTAIN_COPIES_H_

#include <vector>

#include "reclaim/ir/module.h"

namespace reclaim {

// Warns of each update in the user's code that a loop repeats, and that copies every time: its
// function holds another reference to the array right then. The update may be in a callee that
// makes it on every path. Each warning names the other reference, and a cure. Constants are left
// out.
//
// Needs: the explicit stage, checked.
// Costs: near linear.
std::vector<Diagnostic> FindCertainCopies(const Module& module);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_CERTAIN_COPIES_H_
