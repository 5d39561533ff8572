#ifndef RECLAIM_BASE_ANCESTORS_H_
#define RECLAIM_BASE_ANCESTORS_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"

namespace reclaim {

// Answers "lowest common ancestor" on a tree in logarithmic time and linear space, with one skew
// jump pointer per node (Myers, 1983).
class Ancestors {
 public:
  Ancestors() = default;
  // `top_down` lists the nodes of the tree, parents first. The root's parent is kNoNode.
  Ancestors(std::vector<uint32_t> parents, absl::Span<const uint32_t> top_down);

  uint32_t Parent(uint32_t node) const { return parent_[node]; }
  uint32_t Depth(uint32_t node) const { return depth_[node]; }
  // The ancestor of `node` that stands at `depth`, which is at most its own.
  uint32_t AtDepth(uint32_t node, uint32_t depth) const;
  uint32_t Common(uint32_t a, uint32_t b) const;

 private:
  std::vector<uint32_t> parent_;
  std::vector<uint32_t> jump_;
  std::vector<uint32_t> depth_;
};

}  // namespace reclaim

#endif  // RECLAIM_BASE_ANCESTORS_H_
