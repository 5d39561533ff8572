#include "reclaim/analysis/flow_reach.h"

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "reclaim/analysis/flow_summaries.h"

namespace reclaim {
namespace {

using Kind = FlowMove::Kind;
using Step = FlowMarks::Step;

// Each node is searched in two states: free to return to any caller, or inside a call on the way.
uint32_t Free(uint32_t node) { return 2 * node; }
uint32_t Inside(uint32_t node) { return 2 * node + 1; }

}  // namespace

FlowReach::FlowReach(const MoveGraph& graph, const FlowClasses& classes)
    : outside_(graph.size()), size_(outside_ + 1) {
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> places;
  const auto place = [&](uint32_t object, uint32_t label) {
    if (object == kNoNode || classes.HasExposedParts(object)) return outside_;
    const auto [found, added] = places.try_emplace({classes.ClassOf(object), label}, size_);
    size_ += added ? 1 : 0;
    return found->second;
  };
  FramedSteps framed;
  for (const FlowMove& move : graph.moves()) {
    const uint32_t index = graph.IndexOf(move);
    const auto anywhere = [&](uint32_t from, uint32_t to) {
      if (from == kNoNode || to == kNoNode) return;
      steps_.insert(steps_.end(), {{Free(from), Free(to), index}, {Inside(from), Free(to), index}});
    };
    if (move.kind == Kind::kPut) {
      anywhere(move.from, place(move.to, move.label));
    } else if (move.kind == Kind::kGet) {
      anywhere(place(move.from, move.label), move.to);
    } else if (move.is_identity() && move.from != kNoNode && move.to != kNoNode) {
      move.kind == Kind::kShare ? anywhere(move.from, move.to) : framed.Add(move, index);
    } else if (move.is_identity() || move.kind == Kind::kLeak || move.kind == Kind::kArrive) {
      anywhere(move.departing(), outside_);
      anywhere(outside_, move.arriving());
    }
  }
  SummarizeCalls(graph, graph.size(), framed);
  for (const auto [from, to, move] : framed.level)
    steps_.insert(steps_.end(), {{Free(from), Free(to), move}, {Inside(from), Inside(to), move}});
  for (const auto [from, to, move] : framed.down)
    steps_.insert(steps_.end(), {{Free(from), Inside(to), move}, {Inside(from), Inside(to), move}});
  for (const auto [from, to, move] : framed.up) steps_.push_back({Free(from), Free(to), move});
}

FlowReach::Search FlowReach::From(absl::Span<const uint32_t> sources) const {
  std::vector<Step> steps = steps_;
  for (uint32_t source : sources) steps.push_back({kNoNode, Free(source), kNoNode});
  Search search;
  search.marks_ = FlowMarks(size_t{2} * size_, std::move(steps));
  return search;
}

FlowReach::Search FlowReach::Into(absl::Span<const uint32_t> sinks) const {
  std::vector<Step> steps = steps_;
  for (Step& step : steps) std::swap(step.from, step.to);
  for (uint32_t sink : sinks)
    steps.insert(steps.end(), {{kNoNode, Free(sink), kNoNode}, {kNoNode, Inside(sink), kNoNode}});
  Search search;
  search.marks_ = FlowMarks(size_t{2} * size_, std::move(steps));
  search.is_backward_ = true;
  return search;
}

bool FlowReach::Search::Has(uint32_t node) const {
  return marks_.Has(Free(node)) || (!is_backward_ && marks_.Has(Inside(node)));
}

std::vector<uint32_t> FlowReach::Search::Path(uint32_t node) const {
  RECLAIM_CHECK(Has(node), "the search found the node");
  std::vector<Step> chain;
  for (const uint32_t state : {Free(node), Inside(node)}) {
    if (!marks_.Has(state) || (is_backward_ && state == Inside(node))) continue;
    std::vector<Step> found = marks_.Why(state);
    if (chain.empty() || found.size() < chain.size()) chain = std::move(found);
  }
  std::vector<uint32_t> moves;
  for (const Step& step : chain) {
    if (step.move != kNoNode) moves.push_back(step.move);
  }
  if (!is_backward_) std::ranges::reverse(moves);
  return moves;
}

}  // namespace reclaim
