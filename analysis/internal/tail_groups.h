#ifndef RECLAIM_ANALYSIS_INTERNAL_TAIL_GROUPS_H_
#define RECLAIM_ANALYSIS_INTERNAL_TAIL_GROUPS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/types/span.h"
#include "reclaim/analysis/components.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// The cycles of tail calls. Only a tail call on a cycle can grow the stack without bound, so only
// those need care. A tail call through a closure may reach any function of which a closure of that
// type is made, unless layouts are fixed: then the runtime applies closures in its own way.
//
// Costs: linear.
class TailGroups {
 public:
  // A back end makes one C function of a group up to this size, counting the parameters and the
  // instructions of all. It cannot cut that into pieces.
  static constexpr size_t kMaxMerged = 8, kMaxMergedParams = 64, kMaxMergedInstructions = 16'000;

  explicit TailGroups(const Module& module);

  // `inst` is a tail call or a tail apply of `caller`.
  bool IsOnCycle(FuncId caller, const Inst& inst) const;
  uint32_t GroupOf(FuncId function) const { return components_->Of(function.index); }
  // The functions that tail-call each other with `function`, and itself, in order.
  std::vector<FuncId> Members(uint32_t group) const;
  // Whether a cycle of the group goes through a closure.
  bool IsIndirect(uint32_t group) const {
    return components_->Members(group).back() >= num_functions_;
  }

  // For each function: whether its group is too large to merge.
  std::vector<bool> FindLargeGroups() const;
  // Whether some cycle goes through closures of this type.
  bool IsOnCycle(TypeId closure_type) const { return components_->IsCyclic(NodeOf(closure_type)); }

 private:
  // Functions are nodes by their index, and the types of closures follow.
  uint32_t NodeOf(TypeId closure_type) const { return num_functions_ + closure_type.index; }
  uint32_t TargetOf(FuncId caller, const Inst& inst) const;

  const Module& module_;
  uint32_t num_functions_;
  std::optional<Components> components_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_TAIL_GROUPS_H_
