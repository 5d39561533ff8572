#ifndef RECLAIM_ANALYSIS_INTERNAL_CLOSURE_SETS_H_
#define RECLAIM_ANALYSIS_INTERNAL_CLOSURE_SETS_H_

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "reclaim/analysis/flow_classes.h"
#include "reclaim/analysis/value_flow.h"

namespace reclaim {

// Which closures can meet, and so which functions each `apply` can call. A *set* is a class of
// value flow, which here also goes through foreign functions that have a scheme.
//
//   %f = closure @add %n                  {add with 1 captured, twice with none}
//   %g = closure @twice                   is the set of %f, of %g and of %h
//   jump ^use(%f) ... jump ^use(%g)
//   ^use(%h): apply %h, %x
//
// Needs: the closed stage.
// Costs: near linear.
class ClosureSets {
 public:
  struct Member {
    TypeId type;
    FuncId code;
    uint32_t captured;
    auto operator<=>(const Member&) const = default;
  };

  explicit ClosureSets(const Module& module);

  // For the values that the module had at first.
  uint32_t SetOf(FuncId function, ValueId value) const {
    return classes_.ClassOf(flow_.Node(function, value));
  }
  // The sets that have members, with those that an `apply` makes from too few arguments.
  const std::map<uint32_t, std::set<Member>>& members() const { return members_; }
  // Whether unknown code can neither see a member nor add one.
  bool IsKnown(uint32_t set) const { return !classes_.HasExposedParts(set); }
  // Whether it may be a placeholder instead of a closure.
  bool HasPlaceholder(uint32_t set) const { return has_placeholder_[set]; }
  // The set of what a closure of type `any` gives for so many arguments; kNoNode if it gets none.
  uint32_t After(uint32_t set, size_t arguments) const;

 private:
  void FindMembers(const Module& module);

  const ValueFlow flow_;
  const FlowClasses classes_;
  std::vector<uint32_t> after_one_;
  std::vector<bool> has_placeholder_;
  std::map<uint32_t, std::set<Member>> members_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_CLOSURE_SETS_H_
