#ifndef RECLAIM_ANALYSIS_FLOW_SUMMARIES_H_
#define RECLAIM_ANALYSIS_FLOW_SUMMARIES_H_

#include <algorithm>

#include "reclaim/analysis/flow_marks.h"

namespace reclaim {

// Part of the directed solvers: steps in the direction of the flow, by what they do to the stack.
struct FramedSteps {
  // Within a frame, into a callee, and back to a caller.
  std::vector<FlowMarks::Step> level, down, up;

  // A move for which `is_identity` holds, other than kShare.
  void Add(const FlowMove& move, uint32_t index);
};

// Results past the 63rd are not told apart.
constexpr uint64_t ResultBit(size_t position) {
  return uint64_t{1} << std::min<size_t>(position, 63);
}

// Adds a level step from an argument to a result of a call wherever the callee may return the one
// as the other (the summary edges of Reps, Horwitz and Sagiv, 1995). Gives, for each node, the
// results of its own function that it may become.
//
// Costs: linear, times the number of results of a function.
std::vector<uint64_t> SummarizeCalls(const MoveGraph& graph, size_t num_nodes, FramedSteps& steps);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_FLOW_SUMMARIES_H_
