#include "reclaim/analysis/flow_marks.h"

#include <utility>

namespace reclaim {
namespace {

std::vector<FlowMarks::Step> StepsOf(const MoveGraph& graph,
                                     absl::FunctionRef<FlowMarks::Rule(const FlowMove&)> rule_of,
                                     absl::Span<const uint32_t> seeds) {
  std::vector<FlowMarks::Step> steps;
  for (uint32_t seed : seeds) steps.push_back({kNoNode, seed, kNoNode});
  for (const FlowMove& move : graph.moves()) {
    const FlowMarks::Rule rule = rule_of(move);
    const uint32_t index = graph.IndexOf(move);
    if ((rule & FlowMarks::kMarkFrom) != 0 && move.from != kNoNode)
      steps.push_back({kNoNode, move.from, index});
    if ((rule & FlowMarks::kMarkTo) != 0 && move.to != kNoNode)
      steps.push_back({kNoNode, move.to, index});
    if (move.from == kNoNode || move.to == kNoNode) continue;
    if ((rule & FlowMarks::kForward) != 0) steps.push_back({move.from, move.to, index});
    if ((rule & FlowMarks::kBackward) != 0) steps.push_back({move.to, move.from, index});
  }
  return steps;
}

}  // namespace

FlowMarks::FlowMarks(const MoveGraph& graph, absl::FunctionRef<Rule(const FlowMove&)> rule,
                     absl::Span<const uint32_t> seeds)
    : FlowMarks(graph.size(), StepsOf(graph, rule, seeds)) {}

FlowMarks::FlowMarks(size_t num_nodes, std::vector<Step> steps)
    : steps_(std::move(steps)), reached_by_(num_nodes, kNoNode) {
  std::vector<uint32_t> reached;
  const auto take = [&](uint32_t step) {
    if (Has(steps_[step].to)) return;
    reached_by_[reached.emplace_back(steps_[step].to)] = step;
  };
  std::vector<Arc> arcs;
  for (uint32_t step = 0; step < steps_.size(); ++step) {
    RECLAIM_CHECK(steps_[step].to < num_nodes, "a mark goes to a node");
    steps_[step].from == kNoNode ? take(step) : arcs.push_back({steps_[step].from, step});
  }
  const Digraph steps_from(num_nodes, arcs);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (uint32_t step : steps_from[reached[next]]) take(step);
  }
}

std::vector<FlowMarks::Step> FlowMarks::Why(uint32_t node, size_t max_steps) const {
  RECLAIM_CHECK(Has(node), "the node is marked");
  std::vector<Step> chain;
  for (; node != kNoNode && chain.size() < max_steps; node = chain.back().from)
    chain.push_back(steps_[reached_by_[node]]);
  return chain;
}

}  // namespace reclaim
