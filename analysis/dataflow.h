#ifndef RECLAIM_ANALYSIS_DATAFLOW_H_
#define RECLAIM_ANALYSIS_DATAFLOW_H_

#include <concepts>
#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "reclaim/analysis/control_flow.h"

namespace reclaim {

enum class Direction : uint8_t { kForward, kBackward };

// A monotone problem over a lattice of finite height.
//
//   Initial(node)        what holds where the flow enters the node, before any neighbour is heard
//   Transfer(node, in)   what holds where it leaves
//   Join(into, from)     raises `into` by `from`, and returns whether it changed
template <typename P>
concept DataflowProblem = requires(P& problem, uint32_t node, typename P::State& state) {
  { problem.Initial(node) } -> std::convertible_to<typename P::State>;
  { problem.Transfer(node, std::as_const(state)) } -> std::convertible_to<typename P::State>;
  { problem.Join(state, std::as_const(state)) } -> std::convertible_to<bool>;
};

// By node, in the direction of the flow: for a backward problem `in` holds at the node's end.
// Unreachable nodes keep their initial state in both.
template <typename State>
struct DataflowSolution {
  std::vector<State> in;
  std::vector<State> out;
};

// The least solution. Nodes are visited in sweeps along the flow, and only when their input
// changed.
//
// Costs: each edge is followed once per change of its source.
template <DataflowProblem P>
DataflowSolution<typename P::State> SolveDataflow(const ControlFlow& flow, Direction direction,
                                                  P& problem) {
  const bool forward = direction == Direction::kForward;
  const std::vector<uint32_t>& order = forward ? flow.reverse_postorder() : flow.search().postorder;
  const Digraph& next = forward ? flow.successors() : flow.predecessors();
  DataflowSolution<typename P::State> solution;
  for (uint32_t node = 0; node < flow.size(); ++node) solution.in.push_back(problem.Initial(node));
  solution.out = solution.in;

  using Visit = std::pair<uint32_t, uint32_t>;  // A sweep, and a position in `order`.
  std::priority_queue<Visit, std::vector<Visit>, std::greater<>> queue;
  std::vector<uint32_t> position(flow.size());
  std::vector<bool> queued(flow.size(), true);
  for (uint32_t i = 0; i < order.size(); ++i) queue.emplace(0, position[order[i]] = i);
  while (!queue.empty()) {
    const auto [sweep, at] = queue.top();
    queue.pop();
    const uint32_t node = order[at];
    queued[node] = false;
    solution.out[node] = problem.Transfer(node, solution.in[node]);
    for (uint32_t neighbour : next[node]) {
      if (!problem.Join(solution.in[neighbour], solution.out[node]) || queued[neighbour]) continue;
      queued[neighbour] = true;
      queue.emplace(position[neighbour] > at ? sweep : sweep + 1, position[neighbour]);
    }
  }
  return solution;
}

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_DATAFLOW_H_
