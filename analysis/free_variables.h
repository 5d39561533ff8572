#ifndef RECLAIM_ANALYSIS_FREE_VARIABLES_H_
#define RECLAIM_ANALYSIS_FREE_VARIABLES_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "reclaim/analysis/control_flow.h"
#include "reclaim/analysis/liveness.h"

namespace reclaim {

// The values that each node, or any node that it refers to, uses without binding them.
//
// Needs: a graph whose nodes are blocks and functions, and whose successors are references: jumps,
//        calls, and uses of a function as a value. Its entry refers to the roots. Scopes are
//        lexical: every path to a use passes the node that binds the value.
// Gives: the least solution, for the nodes that can be reached.
// Costs: near linear. With lexical scopes this is liveness over references, and needs no iteration.
class FreeVariables {
 public:
  FreeVariables(const ControlFlow& references, ValueFacts facts);
  template <ValueGraph G>
  FreeVariables(const ControlFlow& references, const G& graph)
      : FreeVariables(references, ValueFacts::Of(references, graph)) {}

  bool IsClosed(uint32_t node) const { return liveness_->in(node) == Liveness::Set::kEmpty; }
  bool IsFree(uint32_t node, uint32_t value) const {
    return rank_[value] != kNoNode && liveness_->IsLiveIn(node, rank_[value]);
  }
  // In order of definition: outer binders first, and within a node as it listed them.
  std::vector<uint32_t> Of(uint32_t node) const;
  // The innermost node that binds a free variable of `node`, or kNoNode.
  uint32_t InnermostBinder(uint32_t node) const;

 private:
  std::vector<uint32_t> rank_;
  // By rank: the binder and the value.
  std::vector<Arc> ranked_;
  std::optional<Liveness> liveness_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_FREE_VARIABLES_H_
