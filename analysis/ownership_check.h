#ifndef RECLAIM_ANALYSIS_OWNERSHIP_CHECK_H_
#define RECLAIM_ANALYSIS_OWNERSHIP_CHECK_H_

#include <vector>

#include "absl/status/status.h"
#include "reclaim/ir/diagnostic.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// The judge of every build: no leak, no double release, no use after release, no stack object that
// outlives its frame, and no write to an object that may be shared. It infers nothing, and shares
// no code with any pass or analysis.
//
// Each owned value must be consumed exactly once on every path that does not end in a trap, and all
// ways into a block must hold the same values. A borrowed value may be used only while its owner
// is held.
//
// Needs: a verified module in the explicit stage. In the buffered stage, only static pointers are
//        checked.
// Gives: the first fault of each function.
// Costs: linear. It walks each block once, and compares states by a 128-bit sum.
std::vector<Diagnostic> FindOwnershipFaults(const Module& module);

// The same, rendered.
absl::Status CheckOwnership(const Module& module);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_OWNERSHIP_CHECK_H_
