#ifndef RECLAIM_ANALYSIS_CODE_ORDER_H_
#define RECLAIM_ANALYSIS_CODE_ORDER_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "reclaim/analysis/function_analyses.h"
#include "reclaim/ir/function.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

// The order of instructions, and the code that runs between two of them, for passes that move
// instructions about. All its work comes out of one allowance, linear in the function's size; once
// that is spent, no region is found any more.
class CodeOrder {
 public:
  CodeOrder(const Function& function, FunctionAnalyses& analyses);

  // Whether `a` runs before `b` on every path.
  bool Precedes(InstId a, InstId b) const;
  bool IsDefinedBefore(ValueId value, InstId inst) const;
  bool InSameLoop(BlockId a, BlockId b) const;

  // What may run from `from` on, before `to` does. There is no such region unless both are in the
  // same loop, and every path from `from` that does not trap reaches `to` before anything repeats.
  std::optional<std::vector<InstId>> Between(InstId from, InstId to);

  // Takes `cost` out of the allowance, and returns whether there was that much.
  bool Spend(size_t cost) { return (allowance_ -= static_cast<int64_t>(cost)) >= 0; }
  // Says so if regions went unfound, for want of allowance or in a loop with two ways in.
  void RemarkOnLimits(Remarks* remarks) const;
  // After the instructions of `block` have changed.
  void Renumber(BlockId block);

 private:
  const Function& fn_;
  FunctionAnalyses& analyses_;
  IdMap<InstId, uint32_t> positions_;
  IdMap<BlockId, uint32_t> seen_in_;
  uint32_t walks_ = 0;
  bool is_reducible_ = true;
  int64_t allowance_;
};

// Moves `inst` to just before `target`.
void MoveBefore(Function& function, CodeOrder& order, InstId inst, InstId target);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_CODE_ORDER_H_
