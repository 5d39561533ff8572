#include "reclaim/analysis/point_liveness.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "reclaim/base/check.h"

namespace reclaim {

ValueFacts PointFacts::ByNode(const ControlFlow& flow) const {
  ValueFacts facts{num_values_};
  const auto add = [&](std::vector<Arc>& arcs, uint32_t node, uint32_t value) {
    RECLAIM_CHECK(node < flow.size(), "each fact is in a node");
    if (flow.IsReachable(node)) arcs.push_back({node, value});
  };
  for (const auto& [point, value] : definitions_) add(facts.definitions, point.node, value);
  for (const auto& [point, value] : uses_) add(facts.uses, point.node, value);
  for (const EdgeUse& use : edge_uses_) add(facts.uses, use.from, use.value);
  return facts;
}

absl::Status PointFacts::Validate(const ControlFlow& flow) const {
  absl::flat_hash_set<std::pair<uint32_t, uint32_t>> edges;
  for (uint32_t node = 0; node < flow.size(); ++node) {
    for (uint32_t successor : flow.successors()[node]) edges.emplace(node, successor);
  }
  for (const auto [from, to, value] : edge_uses_) {
    if (!edges.contains({from, to}))
      return absl::InvalidArgumentError(absl::StrCat("value ", value,
                                                     " is used on an edge from node ", from,
                                                     " to node ", to, ", but there is none"));
  }
  if (absl::Status status = ByNode(flow).Validate(Dominance(flow)); !status.ok()) return status;
  absl::flat_hash_map<uint32_t, ProgramPoint> homes;
  for (const auto& [point, value] : definitions_) homes[value] = point;
  for (const auto& [point, value] : uses_) {
    const auto home = homes.find(value);
    if (home == homes.end() || home->second.node != point.node || !flow.IsReachable(point.node))
      continue;
    if (home->second.position != kPhi && home->second.position >= point.position) {
      return absl::InvalidArgumentError(
          absl::StrCat("value ", value, " in node ", point.node,
                       " is used before it is defined; the operand of a phi belongs on its edge"));
    }
  }
  return absl::OkStatus();
}

PointLiveness::PointLiveness(const ControlFlow& flow, const PointFacts& facts)
    : nodes_(flow, Loops(flow), facts.ByNode(flow)), starts_(facts.num_values_, {kNoNode, 0}) {
  for (const auto& [point, value] : facts.definitions_) {
    if (flow.IsReachable(point.node))
      starts_[value] = {point.node, point.position == PointFacts::kPhi ? 0 : point.position + 1};
  }
  for (const auto& [point, value] : facts.uses_) {
    if (!flow.IsReachable(point.node)) continue;
    uint32_t& last = last_use_[{point.node, value}];
    last = std::max(last, point.position);
  }
  std::vector<Arc> passed;
  for (const auto [from, to, value] : facts.edge_uses_) {
    if (!flow.IsReachable(from)) continue;
    last_use_[{from, value}] = kNoNode;
    on_edges_.emplace(from, to, value);
    passed.push_back({from, value});
  }
  passed_ = Digraph(flow.size(), passed);
}

bool PointLiveness::IsLiveBefore(ProgramPoint point, uint32_t value) const {
  RECLAIM_CHECK(point.node < passed_.size() && value < starts_.size(),
                "the node and the value exist");
  if (starts_[value].node == point.node && point.position < starts_[value].position) return false;
  const auto last = last_use_.find({point.node, value});
  return (last != last_use_.end() && last->second >= point.position) ||
         nodes_.IsLiveOut(point.node, value);
}

bool PointLiveness::IsLiveOnEdge(uint32_t from, uint32_t to, uint32_t value) const {
  return nodes_.IsLiveIn(to, value) || on_edges_.contains({from, to, value});
}

std::vector<uint32_t> PointLiveness::DyingOnEdge(uint32_t from, uint32_t to) const {
  std::vector<uint32_t> values = nodes_.LiveOut(from);
  values.insert(values.end(), passed_[from].begin(), passed_[from].end());
  std::erase_if(values, [&](uint32_t value) { return IsLiveOnEdge(from, to, value); });
  const std::set<uint32_t> distinct(values.begin(), values.end());
  return {distinct.begin(), distinct.end()};
}

}  // namespace reclaim
