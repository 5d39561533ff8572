#ifndef RECLAIM_IR_VERIFIER_H_
#define RECLAIM_IR_VERIFIER_H_

#include "absl/status/status.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Checks structure, dominance, scopes, types and the stage, and reports the first fault with its
// location. Everything else in Reclaim may assume a module that passes. Ownership is the business
// of analysis/ownership_check.h.
//
// Costs: near linear.
absl::Status Verify(const Module& module);

}  // namespace reclaim

#endif  // RECLAIM_IR_VERIFIER_H_
