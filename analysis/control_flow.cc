#include "reclaim/analysis/control_flow.h"

#include <utility>

#include "reclaim/base/check.h"

namespace reclaim {
namespace {

Digraph Checked(Digraph graph, uint32_t entry) {
  RECLAIM_CHECK(entry < graph.size(), "the entry is a node");
  for (uint32_t node = 0; node < graph.size(); ++node) {
    for (uint32_t successor : graph[node])
      RECLAIM_CHECK(successor < graph.size(), "each successor is a node");
  }
  return graph;
}

}  // namespace

ControlFlow::ControlFlow(Digraph successors, uint32_t entry)
    : successors_(Checked(std::move(successors), entry)),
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
