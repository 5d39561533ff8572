#ifndef RECLAIM_ANALYSIS_CHECK_SECOND_REFERENCES_H_
#define RECLAIM_ANALYSIS_CHECK_SECOND_REFERENCES_H_

#include <vector>

#include "reclaim/ir/module.h"

namespace reclaim {

// The checker's own account of what may be shared. `infer-uniqueness` has another, so that a fault
// in either shows as a disagreement. This one lists what is harmless, and suspects all else.

// The values of a function whose objects may get a second reference through something that it does.
//
// Costs: linear.
class SecondReferences {
 public:
  SecondReferences(const Module& module, const Function& function);

  // The instruction that is to blame, or null.
  const Inst* Of(ValueId value) const { return blamed_[value]; }

 private:
  IdMap<ValueId, const Inst*> blamed_;
};

// A fault for each `unique data` type of which a cell may be shared, or may lack an owner.
std::vector<Diagnostic> FindSharedUniqueTypes(const Module& module);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_CHECK_SECOND_REFERENCES_H_
