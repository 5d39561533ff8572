#include "reclaim/analysis/flow_classes.h"

#include <set>
#include <utility>

#include "reclaim/analysis/internal/unifier.h"

namespace reclaim {
namespace {

using Kind = FlowMove::Kind;

struct Findings {
  // Each from a node to the move that is to blame.
  std::vector<Arc> lost, lent;
  // From a closure to its function.
  std::vector<Arc> codes;
};

void Take(const FlowMove& move, uint32_t index, FlowTreatment treatment, Unifier& unifier,
          Findings& found) {
  if (treatment == FlowTreatment::kIgnore) return;
  if (treatment == FlowTreatment::kFollow) {
    if (move.kind == Kind::kUse || (move.kind == Kind::kHold && move.to != kNoNode)) return;
    if (move.kind == Kind::kCode) return found.codes.push_back({move.to, move.label});
    if (move.kind == Kind::kLend) return found.lent.push_back({move.from, index});
    if (move.from != kNoNode && move.to != kNoNode) {
      if (move.is_identity()) return unifier.Unify(move.from, move.to);
      if (move.kind == Kind::kPut) return unifier.SetPart(move.to, move.label, move.from);
      if (move.kind == Kind::kGet) return unifier.SetPart(move.from, move.label, move.to);
    }
  }
  for (const uint32_t end : {move.departing(), move.arriving()}) {
    if (end != kNoNode) found.lost.push_back({end, index});
  }
}

}  // namespace

FlowClasses::FlowClasses(const MoveGraph& graph)
    : FlowClasses(graph, [](const FlowMove&) { return FlowTreatment::kFollow; }) {}

FlowClasses::FlowClasses(const MoveGraph& graph, FlowPolicy policy,
                         absl::Span<const uint32_t> exposed)
    : class_(graph.size()), exposure_(graph.size()), exposed_by_(graph.size(), kNoNode) {
  Unifier unifier(graph.size());
  Findings found;
  for (const FlowMove& move : graph.moves())
    Take(move, graph.IndexOf(move), policy(move), unifier, found);
  for (uint32_t node : exposed) found.lost.push_back({node, kNoNode});
  for (uint32_t node = 0; node < graph.size(); ++node) class_[node] = unifier.Find(node);

  const auto expose_parts = [&](uint32_t root, uint32_t move) {
    if (exposure_[root] != Exposure::kNone) return;
    exposure_[root] = Exposure::kParts;
    unifier.ForEachPart(root,
                        [&](uint32_t, uint32_t content) { found.lost.push_back({content, move}); });
  };
  for (const auto [node, move] : found.lent) expose_parts(class_[node], move);
  for (size_t next = 0; next < found.lost.size(); ++next) {
    const auto [node, move] = found.lost[next];
    if (IsExposed(node)) continue;
    expose_parts(class_[node], move);
    exposure_[class_[node]] = Exposure::kWhole;
    exposed_by_[class_[node]] = move;
  }

  std::set<std::pair<uint32_t, uint32_t>> distinct;
  for (const auto [closure, function] : found.codes) distinct.emplace(class_[closure], function);
  std::vector<Arc> targets;
  for (const auto& [root, function] : distinct) targets.push_back({root, function});
  targets_ = Digraph(graph.size(), targets);
}

}  // namespace reclaim
