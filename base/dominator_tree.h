#ifndef RECLAIM_BASE_DOMINATOR_TREE_H_
#define RECLAIM_BASE_DOMINATOR_TREE_H_

#include <cstdint>
#include <vector>

#include "reclaim/base/digraph.h"

namespace reclaim {

// The dominator tree of a graph (Lengauer and Tarjan, with path compression). It stands below the
// IR because the verifier needs it too. Unreachable nodes dominate nothing, and nothing them.
class DominatorTree {
 public:
  DominatorTree(const Digraph& predecessors, const DepthFirstSearch& search);
  static DominatorTree Of(const Digraph& successors, uint32_t root) {
    return {successors.Reversed(), DepthFirstSearch(successors, root)};
  }

  bool IsReachable(uint32_t node) const { return number_[node] != kNoNode; }
  // kNoNode for the root and for unreachable nodes.
  uint32_t ImmediateDominator(uint32_t node) const { return parent_[node]; }
  bool Dominates(uint32_t above, uint32_t below) const {
    return IsReachable(below) && number_[above] <= number_[below] &&
           number_[below] - number_[above] < size_[above];
  }
  bool StrictlyDominates(uint32_t above, uint32_t below) const {
    return above != below && Dominates(above, below);
  }
  uint32_t Depth(uint32_t node) const { return depth_[node]; }

  // Reachable nodes, each before those it dominates, and siblings in reverse postorder. A subtree
  // is the `SubtreeSize` nodes from `PreorderNumber` on.
  const std::vector<uint32_t>& preorder() const { return preorder_; }
  uint32_t PreorderNumber(uint32_t node) const { return number_[node]; }
  uint32_t SubtreeSize(uint32_t node) const { return size_[node]; }

 private:
  void NumberTree(const DepthFirstSearch& search);

  std::vector<uint32_t> parent_;
  std::vector<uint32_t> number_;
  std::vector<uint32_t> size_;
  std::vector<uint32_t> depth_;
  std::vector<uint32_t> preorder_;
};

}  // namespace reclaim

#endif  // RECLAIM_BASE_DOMINATOR_TREE_H_
