#ifndef RECLAIM_ANALYSIS_FLOW_MARKS_H_
#define RECLAIM_ANALYSIS_FLOW_MARKS_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "reclaim/analysis/move_graph.h"
#include "reclaim/base/digraph.h"

namespace reclaim {

// Spreads one fact along the moves, or against them, as a rule says. It tells no calls apart, which
// is right for a fact that ends up in a signature.
//
//   // What may be given to unknown code, directly or by a callee.
//   FlowMarks(graph, [](const FlowMove& move) {
//     return move.kind == kLeak ? kMarkFrom : move.is_identity() ? kBackward : kIgnore; });
//
// Costs: linear.
class FlowMarks {
 public:
  // These can be combined.
  using Rule = int;
  static constexpr Rule kIgnore = 0, kForward = 1, kBackward = 2, kMarkFrom = 4, kMarkTo = 8;

  // `to` is marked if `from` is, or in any case if that is kNoNode.
  struct Step {
    uint32_t from, to, move;
  };

  FlowMarks() = default;
  // `seeds` are marked in any case.
  FlowMarks(const MoveGraph& graph, absl::FunctionRef<Rule(const FlowMove&)> rule,
            absl::Span<const uint32_t> seeds = {});
  // For a solver that has nodes of its own besides those of the graph.
  FlowMarks(size_t num_nodes, std::vector<Step> steps);

  bool Has(uint32_t node) const { return reached_by_[node] != kNoNode; }
  // A shortest chain of steps, from a marked node back to where the mark started.
  std::vector<Step> Why(uint32_t node, size_t max_steps = kNoNode) const;

 private:
  std::vector<Step> steps_;
  std::vector<uint32_t> reached_by_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_FLOW_MARKS_H_
