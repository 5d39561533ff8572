#ifndef RECLAIM_ANALYSIS_GUARANTEES_H_
#define RECLAIM_ANALYSIS_GUARANTEES_H_

#include "absl/status/status.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Proves what functions promise, or says where and why it cannot.
//
// `no_alloc`: no call of it allocates. Evaluating a constant does not count, and nor does reusing a
// cell that is unique at every call.
// `no_copy`: a call whose arguments are unique, all the way down, copies no array and no string.
//
// Both cover all that it calls. A foreign function is trusted: it allocates if it gives an owned
// reference and does not say `no_alloc`, and copies only what it updates, unless it says
// `copies` or `calls_back`.
//
// Needs: the explicit stage, checked.
// Costs: near linear for each function that promises something.
absl::Status ProveGuarantees(const Module& module);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_GUARANTEES_H_
