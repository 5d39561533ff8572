#ifndef RECLAIM_ANALYSIS_CONTROL_FLOW_H_
#define RECLAIM_ANALYSIS_CONTROL_FLOW_H_

#include <concepts>
#include <cstdint>
#include <vector>

#include "reclaim/base/digraph.h"

namespace reclaim {

// What the generic analyses ask of an IR. Nodes are numbered from 0; a successor may repeat.
template <typename G>
concept FlowGraph = requires(const G& graph, uint32_t node) {
  { graph.NumNodes() } -> std::convertible_to<size_t>;
  { graph.Entry() } -> std::convertible_to<uint32_t>;
  { *graph.Successors(node).begin() } -> std::convertible_to<uint32_t>;
};

// Successors, predecessors and orders of any graph, irreducible ones too. Unreachable nodes are in
// no order, and are nobody's predecessor. Critical edges need not be split.
//
// Costs: linear.
class ControlFlow {
 public:
  ControlFlow(Digraph successors, uint32_t entry);
  template <FlowGraph G>
  explicit ControlFlow(const G& graph) : ControlFlow(Copy(graph), graph.Entry()) {}

  uint32_t size() const { return successors_.size(); }
  uint32_t entry() const { return search_.preorder[0]; }
  const Digraph& successors() const { return successors_; }
  // One per edge, so a node that branches twice to the same target stands there twice.
  const Digraph& predecessors() const { return predecessors_; }
  const DepthFirstSearch& search() const { return search_; }
  const std::vector<uint32_t>& reverse_postorder() const { return reverse_postorder_; }

  bool IsReachable(uint32_t node) const { return search_.number[node] != kNoNode; }
  // Whether the edge closes a cycle. Every cycle has one, and all others go forward in reverse
  // postorder.
  bool IsBackEdge(uint32_t from, uint32_t to) const { return search_.IsAncestor(to, from); }

 private:
  template <FlowGraph G>
  static Digraph Copy(const G& graph) {
    std::vector<Arc> arcs;
    for (uint32_t node = 0; node < graph.NumNodes(); ++node) {
      for (auto successor : graph.Successors(node))
        arcs.push_back({node, static_cast<uint32_t>(successor)});
    }
    return {static_cast<size_t>(graph.NumNodes()), arcs};
  }

  Digraph successors_;
  DepthFirstSearch search_;
  Digraph predecessors_;
  std::vector<uint32_t> reverse_postorder_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_CONTROL_FLOW_H_
