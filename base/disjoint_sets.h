#ifndef RECLAIM_BASE_DISJOINT_SETS_H_
#define RECLAIM_BASE_DISJOINT_SETS_H_

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace reclaim {

// Union-find with path halving. The caller chooses which root survives.
class DisjointSets {
 public:
  explicit DisjointSets(size_t size) : parent_(size) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  // Adds an element in a set of its own.
  uint32_t Add() { return parent_.emplace_back(parent_.size()); }

  uint32_t Find(uint32_t element) {
    while (parent_[element] != element) element = parent_[element] = parent_[parent_[element]];
    return element;
  }
  void MergeInto(uint32_t absorbed, uint32_t survivor) {
    const uint32_t root = Find(survivor);
    parent_[Find(absorbed)] = root;
  }

 private:
  std::vector<uint32_t> parent_;
};

}  // namespace reclaim

#endif  // RECLAIM_BASE_DISJOINT_SETS_H_
