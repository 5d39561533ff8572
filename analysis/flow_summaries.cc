#include "reclaim/analysis/flow_summaries.h"

#include <utility>

namespace reclaim {

void FramedSteps::Add(const FlowMove& move, uint32_t index) {
  (move.kind == FlowMove::Kind::kArgument ? down
   : move.kind == FlowMove::Kind::kResult ? up
                                          : level)
      .push_back({move.from, move.to, index});
}

std::vector<uint64_t> SummarizeCalls(const MoveGraph& graph, size_t num_nodes, FramedSteps& steps) {
  std::vector<Arc> into_params, of_calls;
  for (uint32_t i = 0; i < steps.down.size(); ++i) into_params.push_back({steps.down[i].to, i});
  for (uint32_t i = 0; i < steps.up.size(); ++i)
    of_calls.push_back({graph.moves()[steps.up[i].move].label, i});
  const Digraph arguments(num_nodes, into_params), results(graph.num_calls(), of_calls);

  std::vector<uint64_t> returned(num_nodes);
  std::vector<std::pair<uint32_t, uint64_t>> work;
  // The level steps into each node, as lists, since they grow.
  std::vector<uint32_t> first(num_nodes, kNoNode), next;
  const auto link = [&](const FlowMarks::Step& step) {
    next.push_back(std::exchange(first[step.to], next.size()));
    if (returned[step.to] != 0) work.emplace_back(step.from, returned[step.to]);
  };
  for (uint32_t function = 0; function < graph.num_functions(); ++function) {
    for (uint32_t i = 0; i < graph.NumResults(function); ++i)
      returned[graph.ResultNode(function, i)] = ResultBit(i);
  }
  for (const FlowMarks::Step& step : steps.level) link(step);
  while (!work.empty()) {
    const uint32_t node = work.back().first;
    const uint64_t gained = work.back().second & ~returned[node];
    work.pop_back();
    if (gained == 0) continue;
    returned[node] |= gained;
    for (uint32_t i = first[node]; i != kNoNode; i = next[i])
      work.emplace_back(steps.level[i].from, gained);
    for (uint32_t argument : arguments[node]) {
      const FlowMarks::Step& in = steps.down[argument];
      for (uint32_t result : results[graph.moves()[in.move].label]) {
        const FlowMarks::Step& out = steps.up[result];
        if ((gained & returned[out.from]) != 0)
          link(steps.level.emplace_back(FlowMarks::Step{in.from, out.to, out.move}));
      }
    }
  }
  return returned;
}

}  // namespace reclaim
