#include "reclaim/base/dominator_tree.h"

#include <algorithm>
#include <numeric>

namespace reclaim {
namespace {

// The forest of processed nodes, all in preorder numbers.
struct Forest {
  explicit Forest(size_t size) : semi(size), best(size), ancestor(size, kNoNode) {
    std::iota(semi.begin(), semi.end(), 0);
    best = semi;
  }

  // The node with the least semidominator on the way from `node` to its root, the root excepted.
  uint32_t Evaluate(uint32_t node) {
    if (ancestor[node] == kNoNode) return node;
    for (uint32_t n = node; ancestor[ancestor[n]] != kNoNode; n = ancestor[n]) path.push_back(n);
    for (; !path.empty(); path.pop_back()) {
      const uint32_t n = path.back();
      if (semi[best[ancestor[n]]] < semi[best[n]]) best[n] = best[ancestor[n]];
      ancestor[n] = ancestor[ancestor[n]];
    }
    return best[node];
  }

  std::vector<uint32_t> semi, best, ancestor, path;
};

}  // namespace

DominatorTree::DominatorTree(const Digraph& predecessors, const DepthFirstSearch& search)
    : parent_(predecessors.size(), kNoNode) {
  const auto count = static_cast<uint32_t>(search.preorder.size());
  Forest forest(count);
  std::vector<uint32_t> dominator(count, 0), bucket(count, kNoNode), next_in_bucket(count);
  for (uint32_t n = count - 1; n > 0; --n) {
    for (uint32_t source : predecessors[search.preorder[n]]) {
      if (search.number[source] == kNoNode) continue;
      forest.semi[n] =
          std::min(forest.semi[n], forest.semi[forest.Evaluate(search.number[source])]);
    }
    next_in_bucket[n] = bucket[forest.semi[n]];
    bucket[forest.semi[n]] = n;
    const uint32_t parent = search.number[search.parent[search.preorder[n]]];
    forest.ancestor[n] = parent;
    for (uint32_t m = bucket[parent]; m != kNoNode; m = next_in_bucket[m]) {
      const uint32_t best = forest.Evaluate(m);
      dominator[m] = forest.semi[best] < forest.semi[m] ? best : parent;
    }
    bucket[parent] = kNoNode;
  }
  for (uint32_t n = 1; n < count; ++n) {
    if (dominator[n] != forest.semi[n]) dominator[n] = dominator[dominator[n]];
    parent_[search.preorder[n]] = search.preorder[dominator[n]];
  }
  NumberTree(search);
}

void DominatorTree::NumberTree(const DepthFirstSearch& search) {
  number_.assign(parent_.size(), kNoNode);
  size_.assign(parent_.size(), 0);
  depth_.assign(parent_.size(), 0);
  preorder_.resize(search.postorder.size());
  for (uint32_t node : search.postorder) {
    ++size_[node];
    if (parent_[node] != kNoNode) size_[parent_[node]] += size_[node];
  }
  std::vector<uint32_t> next_child_number(parent_.size());
  for (size_t i = search.postorder.size(); i-- > 0;) {
    const uint32_t node = search.postorder[i];
    number_[node] = 0;
    if (const uint32_t parent = parent_[node]; parent != kNoNode) {
      number_[node] = next_child_number[parent];
      next_child_number[parent] += size_[node];
      depth_[node] = depth_[parent] + 1;
    }
    next_child_number[node] = number_[node] + 1;
    preorder_[number_[node]] = node;
  }
}

}  // namespace reclaim
