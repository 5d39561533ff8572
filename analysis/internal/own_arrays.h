#ifndef RECLAIM_ANALYSIS_INTERNAL_OWN_ARRAYS_H_
#define RECLAIM_ANALYSIS_INTERNAL_OWN_ARRAYS_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "reclaim/base/disjoint_sets.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// The arrays that a function makes by `blank`, and whose every name it has in sight: it only
// updates, indexes and measures them, or gives them to instructions for which `is_harmless` holds.
//
// Costs: near linear.
class OwnArrays {
 public:
  OwnArrays(const Module& module, const Function& fn,
            absl::FunctionRef<bool(const Inst&)> is_harmless);

  // All that may be the same array, or none if that is not known.
  const ValueList& NamesOf(ValueId array) { return names_[sets_.Find(array.index)]; }

 private:
  DisjointSets sets_;
  std::vector<ValueList> names_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_OWN_ARRAYS_H_
