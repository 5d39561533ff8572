#ifndef RECLAIM_BASE_DIGRAPH_H_
#define RECLAIM_BASE_DIGRAPH_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"

namespace reclaim {

inline constexpr uint32_t kNoNode = ~uint32_t{0};

struct Arc {
  uint32_t from;
  uint32_t to;
};

// An immutable directed graph in two flat arrays. Arcs of one node keep the order they were given
// in, and may repeat.
class Digraph {
 public:
  Digraph() = default;
  Digraph(size_t num_nodes, absl::Span<const Arc> arcs);

  uint32_t size() const { return static_cast<uint32_t>(starts_.size()) - 1; }
  size_t num_arcs() const { return targets_.size(); }
  absl::Span<const uint32_t> operator[](uint32_t node) const {
    return {targets_.data() + starts_[node], starts_[node + 1] - starts_[node]};
  }
  // A dense number for the `slot`th arc of `node`.
  uint32_t ArcIndex(uint32_t node, size_t slot) const { return starts_[node] + slot; }
  Digraph Reversed() const;

 private:
  std::vector<uint32_t> starts_ = {0};
  std::vector<uint32_t> targets_;
};

// One depth-first search. Nodes that it does not reach appear in neither order.
struct DepthFirstSearch {
  DepthFirstSearch(const Digraph& graph, uint32_t root);

  std::vector<uint32_t> preorder;
  std::vector<uint32_t> postorder;
  std::vector<uint32_t> number;  // Position in `preorder`, or kNoNode.
  std::vector<uint32_t> end;     // One past the last number in the node's subtree.
  std::vector<uint32_t> parent;

  bool IsAncestor(uint32_t above, uint32_t below) const {
    return number[above] <= number[below] && number[below] < end[above];
  }
};

// Which nodes can be reached from `roots`, the roots included.
std::vector<bool> ReachableFrom(const Digraph& graph, std::vector<uint32_t> roots);

}  // namespace reclaim

#endif  // RECLAIM_BASE_DIGRAPH_H_
