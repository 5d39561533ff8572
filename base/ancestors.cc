#include "reclaim/base/ancestors.h"

#include <utility>

#include "reclaim/base/digraph.h"

namespace reclaim {
Ancestors::Ancestors(std::vector<uint32_t> parents, absl::Span<const uint32_t> top_down)
    : parent_(std::move(parents)), jump_(parent_.size()), depth_(parent_.size()) {
  for (uint32_t node : top_down) {
    const uint32_t parent = parent_[node];
    jump_[node] = node;
    if (parent == kNoNode) continue;
    const uint32_t once = jump_[parent], twice = jump_[once];
    depth_[node] = depth_[parent] + 1;
    jump_[node] = depth_[parent] - depth_[once] == depth_[once] - depth_[twice] ? twice : parent;
  }
}

uint32_t Ancestors::AtDepth(uint32_t node, uint32_t depth) const {
  while (depth_[node] > depth) node = depth_[jump_[node]] >= depth ? jump_[node] : parent_[node];
  return node;
}

uint32_t Ancestors::Common(uint32_t a, uint32_t b) const {
  a = AtDepth(a, depth_[b]);
  b = AtDepth(b, depth_[a]);
  while (a != b) {
    const std::vector<uint32_t>& step = jump_[a] == jump_[b] ? parent_ : jump_;
    a = step[a];
    b = step[b];
  }
  return a;
}

}  // namespace reclaim
