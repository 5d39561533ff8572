#ifndef RECLAIM_ANALYSIS_INTERFERENCE_H_
#define RECLAIM_ANALYSIS_INTERFERENCE_H_

#include "reclaim/analysis/code_order.h"
#include "reclaim/analysis/last_use.h"
#include "reclaim/ir/function.h"

namespace reclaim {

// Whether the blocks of two arrays are ever needed at once. In SSA form that is so exactly if one
// is live, through any view, where the other is defined. An instruction's result interferes with
// its operands; arrays in different arms of a branch do not interfere.
//
// Costs: logarithmic for each question.
class Interference {
 public:
  Interference(const Function& function, const CodeOrder& order, const LastUse& last_use)
      : fn_(function), order_(order), last_use_(last_use) {}

  bool Interfere(ValueId a, ValueId b) const;

 private:
  bool IsLiveWhereDefined(ValueId earlier, ValueId later) const;

  const Function& fn_;
  const CodeOrder& order_;
  const LastUse& last_use_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERFERENCE_H_
