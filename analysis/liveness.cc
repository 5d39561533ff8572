#include "reclaim/analysis/liveness.h"

#include "absl/strings/str_cat.h"
#include "reclaim/base/check.h"

namespace reclaim {
absl::Status ValueFacts::Validate(const Dominance& dominance) const {
  std::vector<uint32_t> home(num_values, kNoNode);
  const auto fault = [](const Arc& fact, std::string_view what) {
    return absl::InvalidArgumentError(
        absl::StrCat("value ", fact.to, " in node ", fact.from, " ", what));
  };
  for (const Arc& definition : definitions) {
    if (definition.to >= num_values) return fault(definition, "is out of range");
    if (std::exchange(home[definition.to], definition.from) != kNoNode)
      return fault(definition, "is defined twice");
  }
  for (const Arc& use : uses) {
    if (use.to >= num_values) return fault(use, "is out of range");
    if (home[use.to] != kNoNode && !dominance.Dominates(home[use.to], use.from)) {
      return fault(use, "is not dominated by its definition");
    }
  }
  return absl::OkStatus();
}

Liveness::Liveness(const ControlFlow& flow, const Loops& loops, const ValueFacts& facts)
    : sets_(facts.num_values), in_(flow.size()), out_(flow.size()) {
  std::vector<uint32_t> home(facts.num_values, kNoNode);
  for (const Arc& definition : facts.definitions) {
    RECLAIM_CHECK(definition.from < flow.size() && definition.to < facts.num_values,
                  "each definition is in range");
    home[definition.to] = definition.from;
  }
  // Values that stay in their block never enter a set.
  std::vector<Arc> far_uses, far_definitions;
  std::vector<bool> is_far(facts.num_values);
  for (const Arc& use : facts.uses) {
    RECLAIM_CHECK(use.from < flow.size() && use.to < facts.num_values, "each use is in range");
    if (home[use.to] == use.from) continue;
    far_uses.push_back(use);
    if (!is_far[use.to] && home[use.to] != kNoNode)
      far_definitions.push_back({home[use.to], use.to});
    is_far[use.to] = true;
  }
  if (far_uses.empty()) return;
  const Digraph uses(flow.size(), far_uses), definitions(flow.size(), far_definitions);

  std::vector<uint32_t> scratch;
  const auto copy_of = [&](absl::Span<const uint32_t> values) {
    scratch.assign(values.begin(), values.end());
    return absl::MakeSpan(scratch);
  };
  for (uint32_t node : flow.search().postorder) {
    for (size_t slot = 0; slot < flow.successors()[node].size(); ++slot) {
      // What is live into the side of a loop is live into its header, and the other way round.
      const uint32_t entered = loops.Entered(flow.successors().ArcIndex(node, slot));
      if (entered != kNoNode) out_[node] = sets_.Union(out_[node], in_[entered]);
    }
    in_[node] = sets_.Without(out_[node], copy_of(definitions[node]));
    in_[node] = sets_.With(in_[node], copy_of(uses[node]));
  }
  // What is live into a header is defined outside the loop, and so is live all through it.
  for (uint32_t node : flow.search().preorder) {
    if (loops.Enclosing(node) != kNoNode)
      in_[node] = sets_.Union(in_[node], in_[loops.Enclosing(node)]);
    if (loops.LoopOf(node) != kNoNode)
      out_[node] = sets_.Union(out_[node], in_[loops.LoopOf(node)]);
  }
}

}  // namespace reclaim
