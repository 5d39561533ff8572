#ifndef RECLAIM_ANALYSIS_INTERNAL_UNIFIER_H_
#define RECLAIM_ANALYSIS_INTERNAL_UNIFIER_H_

#include <functional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "reclaim/base/digraph.h"
#include "reclaim/base/disjoint_sets.h"

namespace reclaim {

// Union-find in which each class has at most one class for each label of a part.
//
// Costs: N log N.
class Unifier {
 public:
  // Hears of two classes just before they become one.
  using OnMerge = std::function<void(uint32_t absorbed, uint32_t survivor)>;

  explicit Unifier(size_t size, OnMerge on_merge = nullptr)
      : sets_(size), parts_(size), on_merge_(std::move(on_merge)) {}

  uint32_t AddNode();
  uint32_t Find(uint32_t node) { return sets_.Find(node); }
  void Unify(uint32_t a, uint32_t b);
  void SetPart(uint32_t object, uint32_t label, uint32_t content);
  // A node of that part, or kNoNode.
  uint32_t PartOf(uint32_t object, uint32_t label);

  // Calls `visit(label, content)`, which may merge nothing into `root`.
  template <typename Visit>
  void ForEachPart(uint32_t root, Visit visit) const {
    for (uint32_t entry = parts_[root].first; entry != kNoNode; entry = entries_[entry].next)
      visit(uint32_t{entries_[entry].label}, uint32_t{entries_[entry].content});
  }

 private:
  struct Entry {
    uint32_t label, content, next = kNoNode;
  };
  struct List {
    uint32_t first = kNoNode, size = 0;
  };

  void Enter(uint32_t root, uint32_t entry);
  void Settle();

  DisjointSets sets_;
  std::vector<List> parts_;
  OnMerge on_merge_;
  std::vector<Entry> entries_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> contents_;
  std::vector<Arc> pending_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_UNIFIER_H_
