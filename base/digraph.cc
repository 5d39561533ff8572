#include "reclaim/base/digraph.h"

#include <utility>

namespace reclaim {

Digraph::Digraph(size_t num_nodes, absl::Span<const Arc> arcs)
    : starts_(num_nodes + 1, 0), targets_(arcs.size()) {
  for (const Arc& arc : arcs) ++starts_[arc.from];
  for (size_t node = 0; node < num_nodes; ++node) starts_[node + 1] += starts_[node];
  for (size_t i = arcs.size(); i-- > 0;) targets_[--starts_[arcs[i].from]] = arcs[i].to;
}

Digraph Digraph::Reversed() const {
  std::vector<Arc> arcs;
  arcs.reserve(num_arcs());
  for (uint32_t node = 0; node < size(); ++node) {
    for (uint32_t target : (*this)[node]) arcs.push_back({target, node});
  }
  return {size(), arcs};
}

DepthFirstSearch::DepthFirstSearch(const Digraph& graph, uint32_t root)
    : number(graph.size(), kNoNode), end(graph.size(), 0), parent(graph.size(), kNoNode) {
  preorder.reserve(graph.size());
  postorder.reserve(graph.size());
  // While a node is open, `end` counts the arcs that it has tried. They are tried last to first,
  // which makes reverse postorder list the first successor first.
  number[root] = 0;
  preorder.push_back(root);
  for (uint32_t node = root; node != kNoNode;) {
    const auto targets = graph[node];
    if (end[node] == targets.size()) {
      end[node] = preorder.size();
      postorder.push_back(node);
      node = parent[node];
      continue;
    }
    const uint32_t target = targets[targets.size() - ++end[node]];
    if (number[target] != kNoNode) continue;
    number[target] = preorder.size();
    preorder.push_back(target);
    parent[target] = std::exchange(node, target);
  }
}

std::vector<bool> ReachableFrom(const Digraph& graph, std::vector<uint32_t> roots) {
  std::vector<bool> reached(graph.size(), false);
  while (!roots.empty()) {
    const uint32_t node = roots.back();
    roots.pop_back();
    if (reached[node]) continue;
    reached[node] = true;
    roots.insert(roots.end(), graph[node].begin(), graph[node].end());
  }
  return reached;
}

}  // namespace reclaim
