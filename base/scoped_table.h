#ifndef RECLAIM_BASE_SCOPED_TABLE_H_
#define RECLAIM_BASE_SCOPED_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "reclaim/base/dominator_tree.h"

namespace reclaim {

// A table for a walk over a dominator tree in preorder: what a block sets is seen in the blocks
// that it dominates, and forgotten in the others.
template <typename T>
class ScopedTable {
 public:
  ScopedTable(const DominatorTree& tree, size_t size, const T& initial = T())
      : tree_(tree), entries_(size, initial) {}

  void Enter(uint32_t node) {
    for (; marks_.size() > tree_.Depth(node); marks_.pop_back()) {
      for (; log_.size() > marks_.back(); log_.pop_back())
        entries_[log_.back().first] = log_.back().second;
    }
    marks_.push_back(log_.size());
  }

  size_t size() const { return entries_.size(); }
  const T& operator[](uint32_t key) const { return entries_[key]; }
  void Set(uint32_t key, T value) {
    log_.emplace_back(key, std::exchange(entries_[key], std::move(value)));
  }

 private:
  const DominatorTree& tree_;
  std::vector<T> entries_;
  std::vector<std::pair<uint32_t, T>> log_;
  std::vector<size_t> marks_;
};

}  // namespace reclaim

#endif  // RECLAIM_BASE_SCOPED_TABLE_H_
