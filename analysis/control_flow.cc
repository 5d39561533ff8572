#include "reclaim/analysis/control_flow.h"

#include <utility>

namespace reclaim {
ControlFlow::ControlFlow(Digraph successors, uint32_t entry)
    : successors_(std::move(successors)),
      search_(successors_, entry),
      reverse_postorder_(search_.postorder.rbegin(), search_.postorder.rend()) {
  std::vector<Arc> reversed;
  reversed.reserve(successors_.num_arcs());
  for (uint32_t node : reverse_postorder_) {
    for (uint32_t successor : successors_[node]) reversed.push_back({successor, node});
  }
  predecessors_ = Digraph(size(), reversed);
}

}  // namespace reclaim
