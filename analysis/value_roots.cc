#include "reclaim/analysis/value_roots.h"

#include <numeric>

#include "reclaim/base/dominator_tree.h"

namespace reclaim {
std::vector<uint32_t> FindValueRoots(size_t num_values, std::vector<Arc> flows) {
  std::vector<uint32_t> roots(num_values);
  std::iota(roots.begin(), roots.end(), 0);
  if (flows.empty()) return roots;
  // Only the values that take part become nodes, and node 0 stands above the sources.
  std::vector<uint32_t> node_of(num_values), value_of = {kNoNode};
  std::vector<bool> has_inflow = {true};
  for (Arc& flow : flows) {
    for (uint32_t* end : {&flow.from, &flow.to}) {
      if (node_of[*end] == 0) {
        node_of[*end] = value_of.size();
        value_of.push_back(*end);
        has_inflow.push_back(false);
      }
      *end = node_of[*end];
    }
    has_inflow[flow.to] = true;
  }
  for (uint32_t node = 1; node < value_of.size(); ++node) {
    if (!has_inflow[node]) flows.push_back({0, node});
  }
  const DominatorTree tree = DominatorTree::Of(Digraph(value_of.size(), flows), 0);
  for (uint32_t node : tree.preorder()) {
    if (tree.Depth(node) > 1)
      roots[value_of[node]] = roots[value_of[tree.ImmediateDominator(node)]];
  }
  return roots;
}

}  // namespace reclaim
