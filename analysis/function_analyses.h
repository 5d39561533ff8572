#ifndef RECLAIM_ANALYSIS_FUNCTION_ANALYSES_H_
#define RECLAIM_ANALYSIS_FUNCTION_ANALYSES_H_

#include <optional>

#include "reclaim/analysis/control_flow.h"
#include "reclaim/analysis/dominance.h"
#include "reclaim/analysis/liveness.h"
#include "reclaim/analysis/loops.h"
#include "reclaim/ir/function.h"

namespace reclaim {

// The generic analyses on one of our functions, each computed when it is first asked for. A node is
// a block's index. They depend only on the edges: call `Invalidate` after changing those.
class FunctionAnalyses {
 public:
  explicit FunctionAnalyses(const Function& function) : function_(function) {}

  const ControlFlow& flow();
  const Dominance& dominance();
  const Loops& loops();
  void Invalidate();

  // Of all values, by index, as the instructions are now. Not kept.
  Liveness ComputeLiveness();

 private:
  const Function& function_;
  std::optional<ControlFlow> flow_;
  std::optional<Dominance> dominance_;
  std::optional<Loops> loops_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_FUNCTION_ANALYSES_H_
