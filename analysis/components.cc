#include "reclaim/analysis/components.h"

namespace reclaim {
// Kosaraju's algorithm: searching the reversed graph first makes the components come out sinks
// first.
Components::Components(const Digraph& graph) : component_(graph.size(), kNoNode) {
  const uint32_t root = graph.size();
  std::vector<Arc> arcs;
  arcs.reserve(graph.num_arcs() + root);
  for (uint32_t node = root; node-- > 0;) {
    arcs.push_back({root, node});
    for (uint32_t target : graph[node]) arcs.push_back({target, node});
  }
  const std::vector<uint32_t> postorder = DepthFirstSearch(Digraph(root + 1, arcs), root).postorder;
  std::vector<uint32_t> work;
  for (size_t i = root; i-- > 0;) {
    const uint32_t first = postorder[i];
    if (component_[first] != kNoNode) continue;
    component_[first] = cyclic_.size();
    cyclic_.push_back(false);
    for (work = {first}; !work.empty();) {
      const uint32_t node = work.back();
      work.pop_back();
      for (uint32_t target : graph[node]) {
        if (target == first) cyclic_.back() = true;
        if (component_[target] != kNoNode) continue;
        component_[target] = component_[first];
        work.push_back(target);
      }
    }
  }
  arcs.clear();
  for (uint32_t node = 0; node < root; ++node) arcs.push_back({component_[node], node});
  members_ = Digraph(cyclic_.size(), arcs);
}

}  // namespace reclaim
