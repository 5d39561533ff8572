#include "reclaim/analysis/free_variables.h"

namespace reclaim {
FreeVariables::FreeVariables(const ControlFlow& references, ValueFacts facts)
    : rank_(facts.num_values, kNoNode) {
  const Digraph bound(references.size(), facts.definitions);
  facts.definitions.clear();
  for (uint32_t node : references.reverse_postorder()) {
    for (uint32_t value : bound[node]) {
      rank_[value] = ranked_.size();
      ranked_.push_back({node, value});
      facts.definitions.push_back({node, rank_[value]});
    }
  }
  // A value that nothing binds is closed.
  std::erase_if(facts.uses, [&](const Arc& use) { return rank_[use.to] == kNoNode; });
  for (Arc& use : facts.uses) use.to = rank_[use.to];
  facts.num_values = ranked_.size();
  liveness_.emplace(references, Loops(references), facts);
}

std::vector<uint32_t> FreeVariables::Of(uint32_t node) const {
  std::vector<uint32_t> values = liveness_->LiveIn(node);
  for (uint32_t& value : values) value = ranked_[value].to;
  return values;
}

uint32_t FreeVariables::InnermostBinder(uint32_t node) const {
  return IsClosed(node) ? kNoNode : ranked_[liveness_->sets().Max(liveness_->in(node))].from;
}

}  // namespace reclaim
