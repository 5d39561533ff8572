#ifndef RECLAIM_ANALYSIS_LIVENESS_H_
#define RECLAIM_ANALYSIS_LIVENESS_H_

#include <concepts>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "reclaim/analysis/control_flow.h"
#include "reclaim/analysis/dominance.h"
#include "reclaim/analysis/loops.h"
#include "reclaim/base/shared_sets.h"

namespace reclaim {

// What liveness asks of an IR besides its flow graph. Values are numbered from 0. A block defines
// its parameters, and uses the arguments on its outgoing edges (for phis: their operands count as
// uses in the predecessor). The order of the visits does not matter.
template <typename G>
concept ValueGraph = requires(const G& graph, uint32_t node, void (*visit)(uint32_t value)) {
  { graph.NumValues() } -> std::convertible_to<size_t>;
  graph.ForEachDefinition(node, visit);
  graph.ForEachUse(node, visit);
};

// The definitions and uses of a `ValueGraph`, each as an arc from a node to a value.
struct ValueFacts {
  size_t num_values = 0;
  std::vector<Arc> definitions;
  std::vector<Arc> uses;

  template <ValueGraph G>
  static ValueFacts Of(const ControlFlow& flow, const G& graph) {
    ValueFacts facts{static_cast<size_t>(graph.NumValues())};
    for (uint32_t node : flow.reverse_postorder()) {
      graph.ForEachDefinition(node,
                              [&](uint32_t value) { facts.definitions.push_back({node, value}); });
      graph.ForEachUse(node, [&](uint32_t value) { facts.uses.push_back({node, value}); });
    }
    return facts;
  }

  // For testing an adapter: says where the facts are not in strict SSA form.
  absl::Status Validate(const Dominance& dominance) const;
};

// Which values may still be used at the start and the end of each block.
//
// Needs: strict SSA: each value has at most one definition, which dominates its uses. A value with
//        none is live from the entry. Control flow may be irreducible.
// Gives: empty sets for unreachable blocks. A block's parameters are not live into it.
// Costs: two passes over the loop forest (Boissinot et al., 2011) and no iteration. The sets share
//        their structure, so N values live across N blocks cost N log N.
class Liveness {
 public:
  using Set = SharedSets::Set;

  Liveness(const ControlFlow& flow, const Loops& loops, const ValueFacts& facts);
  template <ValueGraph G>
  Liveness(const ControlFlow& flow, const G& graph)
      : Liveness(flow, Loops(flow), ValueFacts::Of(flow, graph)) {}

  bool IsLiveIn(uint32_t node, uint32_t value) const { return sets_.Contains(in_[node], value); }
  // Whether it is live into some successor.
  bool IsLiveOut(uint32_t node, uint32_t value) const { return sets_.Contains(out_[node], value); }
  // In ascending order.
  std::vector<uint32_t> LiveIn(uint32_t node) const { return sets_.Elements(in_[node]); }
  std::vector<uint32_t> LiveOut(uint32_t node) const { return sets_.Elements(out_[node]); }

  // For working with whole sets without listing them.
  Set in(uint32_t node) const { return in_[node]; }
  Set out(uint32_t node) const { return out_[node]; }
  SharedSets& sets() { return sets_; }
  const SharedSets& sets() const { return sets_; }

 private:
  SharedSets sets_;
  std::vector<Set> in_;
  std::vector<Set> out_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_LIVENESS_H_
