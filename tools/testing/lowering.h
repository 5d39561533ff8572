#ifndef RECLAIM_TOOLS_TESTING_LOWERING_H_
#define RECLAIM_TOOLS_TESTING_LOWERING_H_

#include <string>

#include "reclaim/ir/pass.h"

namespace reclaim {

// Slow and plain stand-ins for what a test needs before its own pass. With the real passes in their
// place, an edit to one of those would rerun every test.

// Turns the slots that only their own function loads and stores into block parameters.
//
// Needs: the closed stage.
Pass PromoteSlots();

// Joins blocks, and drops what has no effect and no use.
//
// Needs: the closed stage.
Pass Straighten();

// Marks each array access of one function as in bounds, on the test's word.
Pass TrustIndices(std::string function);

}  // namespace reclaim

#endif  // RECLAIM_TOOLS_TESTING_LOWERING_H_
