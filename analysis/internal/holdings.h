#ifndef RECLAIM_ANALYSIS_INTERNAL_HOLDINGS_H_
#define RECLAIM_ANALYSIS_INTERNAL_HOLDINGS_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "reclaim/base/digraph.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// From each type, by index, to the types that its values may hold directly: fields, elements, what
// closures of the type capture, and what is boxed as `any`.
//
// Needs: the closed stage or later, so that what closures capture is explicit.
// Costs: linear.
Digraph Holdings(const Module& module);

// By type index: whether a value may be, or keep alive, one of a `chosen` type.
std::vector<bool> MayHold(const Module& module, absl::FunctionRef<bool(TypeId)> chosen);

// By type index: whether releasing a value later than necessary could be seen, or be dear: it may
// hold something with a destructor, or something that is updated in place while it is unshared.
std::vector<bool> MindsLateRelease(const Module& module);

// The types whose values may hold something with a destructor. When such a value dies can be seen
// from outside, so no pass may move that moment.
class DestructorHolders {
 public:
  explicit DestructorHolders(const Module& module);

  bool empty() const { return holds_.empty(); }
  bool Has(TypeId type) const { return type.index < holds_.size() && holds_[type.index]; }
  // Whether the function has such a value.
  bool OccurIn(const Function& function) const;

 private:
  std::vector<bool> holds_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_HOLDINGS_H_
