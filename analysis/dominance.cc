#include "reclaim/analysis/dominance.h"

#include <algorithm>
#include <utility>

namespace reclaim {
Dominance::Dominance(const ControlFlow& flow) : DominatorTree(flow.predecessors(), flow.search()) {
  std::vector<uint32_t> parents(flow.size(), kNoNode);
  for (uint32_t node : preorder()) parents[node] = ImmediateDominator(node);
  ancestors_ = Ancestors(std::move(parents), preorder());
}

DominanceFrontiers::DominanceFrontiers(const ControlFlow& flow, const Dominance& dominance)
    : dominance_(dominance), found_(flow.size()) {
  std::vector<uint32_t> last_source(flow.size(), kNoNode);
  for (uint32_t node : dominance.preorder()) {
    first_edge_.push_back(targets_.size());
    for (uint32_t target : flow.successors()[node]) {
      if (dominance.ImmediateDominator(target) == node) continue;
      // Dominators of an earlier source too hear of the target through that edge, and so only once.
      const uint32_t earlier = std::exchange(last_source[target], node);
      const uint32_t shared =
          earlier == kNoNode ? 0 : dominance.Depth(dominance.CommonDominator(earlier, node)) + 1;
      targets_.push_back(target);
      keys_.push_back(std::max(dominance.Depth(target), shared));
    }
  }
  first_edge_.push_back(targets_.size());
  minimum_.resize(keys_.size());
  minimum_.insert(minimum_.end(), keys_.begin(), keys_.end());
  for (size_t i = keys_.size(); i-- > 1;)
    minimum_[i] = std::min(minimum_[2 * i], minimum_[2 * i + 1]);
}

void DominanceFrontiers::SetKey(size_t edge, uint32_t key) {
  for (size_t i = edge + keys_.size(); i > 0 && minimum_[i] != key; i /= 2) {
    minimum_[i] = key;
    if (i > 1) key = std::min(key, minimum_[i ^ 1]);
  }
}

void DominanceFrontiers::FindEdges(uint32_t node, std::vector<uint32_t>& edges) {
  const uint32_t first = dominance_.PreorderNumber(node), depth = dominance_.Depth(node);
  const auto consider = [&](size_t i) {
    if (minimum_[i] <= depth) pending_.push_back(i);
  };
  size_t low = first_edge_[first] + keys_.size();
  size_t high = first_edge_[first + dominance_.SubtreeSize(node)] + keys_.size();
  for (; low < high; low /= 2, high /= 2) {
    if (low % 2 == 1) consider(low++);
    if (high % 2 == 1) consider(--high);
  }
  while (!pending_.empty()) {
    const size_t i = pending_.back();
    pending_.pop_back();
    if (i < keys_.size()) {
      consider(2 * i);
      consider(2 * i + 1);
    } else {
      // Hidden until the query ends.
      SetKey(edges.emplace_back(i - keys_.size()), kNoNode);
    }
  }
}

std::vector<uint32_t> DominanceFrontiers::Iterated(absl::Span<const uint32_t> nodes,
                                                   uint32_t scope) {
  std::vector<uint32_t> edges, frontier;
  for (uint32_t node : nodes) {
    if (node != scope) FindEdges(node, edges);
  }
  for (size_t i = 0; i < edges.size(); ++i) {
    const uint32_t target = targets_[edges[i]];
    if (found_[target] || (scope != kNoNode && !dominance_.StrictlyDominates(scope, target)))
      continue;
    found_[target] = true;
    FindEdges(frontier.emplace_back(target), edges);
  }
  for (uint32_t edge : edges) SetKey(edge, keys_[edge]);
  for (uint32_t node : frontier) found_[node] = false;
  return frontier;
}

}  // namespace reclaim
