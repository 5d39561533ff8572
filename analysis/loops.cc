#include "reclaim/analysis/loops.h"

#include <algorithm>

#include "reclaim/base/disjoint_sets.h"

namespace reclaim {
namespace {

// For each node, the edges other than back edges whose ends have it as their lowest common ancestor
// in the search tree. No loop with a lower header can contain them.
Digraph EdgesByAncestor(const ControlFlow& flow, std::vector<Arc>& ends) {
  const DepthFirstSearch& search = flow.search();
  std::vector<Arc> filed;
  std::vector<uint32_t> path;
  for (uint32_t node : search.preorder) {
    while (!path.empty() && path.back() != search.parent[node]) path.pop_back();
    path.push_back(node);
    for (size_t slot = 0; slot < flow.successors()[node].size(); ++slot) {
      const uint32_t target = flow.successors()[node][slot],
                     arc = flow.successors().ArcIndex(node, slot);
      ends[arc] = {node, target};
      if (flow.IsBackEdge(node, target)) continue;
      const auto below = std::partition_point(path.begin(), path.end(), [&](uint32_t ancestor) {
        return search.number[ancestor] < search.number[target];
      });
      filed.push_back({*(below - 1), arc});
    }
  }
  return {flow.size(), filed};
}

}  // namespace

Loops::Loops(const ControlFlow& flow)
    : is_header_(flow.size()),
      irreducible_(flow.size()),
      outer_(flow.size(), kNoNode),
      depth_(flow.size()),
      entered_(flow.successors().num_arcs(), kNoNode) {
  std::vector<Arc> ends(entered_.size());
  const Digraph edges_at = EdgesByAncestor(flow, ends);
  // Linked lists of the edges into each collapsed node.
  std::vector<uint32_t> first_in(flow.size(), kNoNode), next_in(entered_.size());
  DisjointSets collapsed(flow.size());
  std::vector<uint32_t> work;
  const std::vector<uint32_t>& preorder = flow.search().preorder;
  for (size_t i = preorder.size(); i-- > 0;) {
    const uint32_t node = preorder[i];
    for (uint32_t arc : edges_at[node]) {
      entered_[arc] = collapsed.Find(ends[arc].to);
      next_in[arc] = first_in[entered_[arc]];
      first_in[entered_[arc]] = arc;
    }
    for (uint32_t from : flow.predecessors()[node]) {
      if (flow.IsBackEdge(from, node)) work.push_back(from);
    }
    is_header_[node] = !work.empty();
    empty_ &= work.empty();
    while (!work.empty()) {
      const uint32_t member = collapsed.Find(work.back());
      work.pop_back();
      if (member == node) continue;
      outer_[member] = node;
      collapsed.MergeInto(member, node);
      for (uint32_t arc = first_in[member]; arc != kNoNode; arc = next_in[arc])
        work.push_back(ends[arc].from);
    }
  }
  if (!empty_) Finish(flow);
}

void Loops::Finish(const ControlFlow& flow) {
  for (uint32_t node : flow.search().preorder) {
    depth_[node] =
        (outer_[node] == kNoNode ? 0 : depth_[outer_[node]]) + (is_header_[node] ? 1 : 0);
  }
  // The depth of the outermost loop that an edge enters, over the edges to a loop's other members.
  std::vector<uint32_t> side_entry(flow.size(), kNoNode);
  for (uint32_t node : flow.search().preorder) {
    for (size_t slot = 0; slot < flow.successors()[node].size(); ++slot) {
      const uint32_t target = flow.successors()[node][slot];
      const uint32_t entered = entered_[flow.successors().ArcIndex(node, slot)];
      if (entered == kNoNode || entered == target) continue;
      side_entry[outer_[target]] = std::min(side_entry[outer_[target]], depth_[entered]);
    }
  }
  for (uint32_t node : flow.search().postorder) {
    if (!is_header_[node]) continue;
    irreducible_[node] = side_entry[node] <= depth_[node];
    if (outer_[node] != kNoNode)
      side_entry[outer_[node]] = std::min(side_entry[outer_[node]], side_entry[node]);
  }
}

}  // namespace reclaim
