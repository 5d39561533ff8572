#ifndef RECLAIM_ANALYSIS_ALIAS_H_
#define RECLAIM_ANALYSIS_ALIAS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/numbering.h"
#include "reclaim/ir/diagnostic.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Sorts the pointers of a module into classes of those that can meet: at a parameter, a result, or
// through address arithmetic (Steensgaard's unification). A class is *exposed* if a member goes to,
// or comes from, a place that this does not follow: memory, a field, `any`, a closure, a global or
// an enclosing function.
//
// Costs: near linear.
class AliasClasses {
 public:
  AliasClasses(const Module& module, const CallGraph& calls);

  // Classes are numbered below this, sparsely.
  uint32_t limit() const { return class_.size(); }
  // The value must be a pointer.
  uint32_t ClassOf(FuncId function, ValueId value) const {
    return class_[values_(function, value)];
  }
  uint32_t ClassOfResult(FuncId function, size_t position) const {
    return class_[results_(function, position)];
  }

  // Where the class is exposed, and how, as in "it is stored in memory".
  std::optional<Note> Exposure(uint32_t pointer_class) const;
  bool MayAlias(FuncId function, ValueId a, ValueId b) const;

 private:
  const Module& module_;
  ValueNumbering values_;
  ResultNumbering results_;
  std::vector<uint32_t> class_;
  std::map<uint32_t, Note> exposures_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_ALIAS_H_
