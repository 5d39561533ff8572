#ifndef RECLAIM_ANALYSIS_LAST_USE_H_
#define RECLAIM_ANALYSIS_LAST_USE_H_

#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/liveness.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Where each array is used for the last time, counting every view of it as a use. The *root* of a
// view is the array that it is taken from, through any number of views and block parameters.
//
// Needs: no unreachable blocks. Answers are about the function as it was.
// Costs: near linear.
class LastUse {
 public:
  LastUse(const Module& module, const Function& function, FunctionAnalyses& analyses);

  ValueId RootOf(ValueId array) const { return ValueId(roots_[array.index]); }
  // The instructions that use the root or a view of it, once for each operand.
  absl::Span<const uint32_t> Users(ValueId root) const { return users_[root.index]; }

  // The array's definition must dominate the instruction.
  bool IsLiveAfter(ValueId array, InstId inst) const;
  bool IsLiveInto(ValueId array, BlockId block) const {
    return liveness_->IsLiveIn(block.index, roots_[array.index]);
  }

 private:
  std::vector<uint32_t> roots_;
  Digraph users_;
  IdMap<InstId, std::pair<BlockId, uint32_t>> places_;
  absl::flat_hash_map<std::pair<BlockId, ValueId>, uint32_t> last_in_block_;
  std::optional<Liveness> liveness_;
};

// Whether operand `position` of `inst`, an array, is only looked at or written through: nothing
// takes it over, and no reference to it outlasts the instruction, other than a view.
bool IsTransientUse(const Module& module, const Inst& inst, size_t position);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_LAST_USE_H_
