#ifndef RECLAIM_ANALYSIS_EFFECTS_H_
#define RECLAIM_ANALYSIS_EFFECTS_H_

#include <vector>

#include "reclaim/ir/module.h"

namespace reclaim {

// What each function and instruction may do besides computing its results. Allocating is no effect.
// A loop or a recursion may diverge. Applying a closure, or calling a foreign function that is not
// `pure`, may do anything.
//
// Gives: facts that stay true while passes only rewrite bodies. Functions added later may do
// anything. Costs: near linear.
class Effects {
 public:
  explicit Effects(const Module& module);

  EffectSet Of(FuncId function) const {
    return function.index < effects_.size() ? effects_[function.index] : kAllEffects;
  }
  EffectSet Of(const Function& function, const Inst& inst) const;
  // Whether the instruction may go when nothing uses its results.
  bool IsRemovable(const Function& function, const Inst& inst) const;

 private:
  const Module& module_;
  std::vector<EffectSet> effects_;
};

// The same for an instruction that calls nothing, judging by its operands.
EffectSet LocalEffects(const Function& function, const Inst& inst);

// Whether the moment at which some object dies can be seen from outside.
bool HasDestructors(const Module& module);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_EFFECTS_H_
