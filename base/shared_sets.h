#ifndef RECLAIM_BASE_SHARED_SETS_H_
#define RECLAIM_BASE_SHARED_SETS_H_

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/types/span.h"

namespace reclaim {

// A store of immutable sets of numbers that share their structure, so that N sets which differ a
// little take far less than N times the room. Equal sets have equal handles, and an operation
// costs what its operands differ by, times a logarithm.
//
// Each set is a hash-consed binary trie whose leaves are 64-bit words. Recursion here is at most 26
// deep.
class SharedSets {
 public:
  enum class Set : uint32_t { kEmpty };

  // Elements are below `limit`.
  explicit SharedSets(size_t limit);

  // `elements` may repeat, and stand in any order. They are left sorted.
  Set With(Set set, absl::Span<uint32_t> elements) {
    return Edit(Operation::kUnion, set, elements);
  }
  Set Without(Set set, absl::Span<uint32_t> elements) {
    return Edit(Operation::kDifference, set, elements);
  }
  Set Union(Set a, Set b) { return Combine(Operation::kUnion, a, b, height_); }
  Set Difference(Set a, Set b) { return Combine(Operation::kDifference, a, b, height_); }

  bool Contains(Set set, uint32_t element) const;
  size_t Size(Set set) const { return At(set).size; }
  // The set must not be empty.
  uint32_t Max(Set set) const;
  // In ascending order.
  std::vector<uint32_t> Elements(Set set) const;

 private:
  enum class Operation : uint8_t { kUnion, kDifference };

  struct Node {
    // A leaf's elements, or a branch's two children.
    uint64_t bits;
    uint32_t size;
    uint32_t height;

    Set low() const { return static_cast<Set>(bits & 0xFFFFFFFF); }
    Set high() const { return static_cast<Set>(bits >> 32); }
  };
  struct Memo {
    Set a, b, result;
    Operation operation;
  };

  const Node& At(Set set) const { return nodes_[static_cast<uint32_t>(set)]; }
  Set Add(const Node& node);
  Set Intern(Node node);
  Set Leaf(uint64_t bits);
  Set Branch(Set low, Set high, uint32_t height);
  Set Edit(Operation operation, Set set, absl::Span<uint32_t> elements);
  Set EditBelow(Operation operation, Set set, absl::Span<const uint32_t> sorted, uint32_t height);
  Set Combine(Operation operation, Set a, Set b, uint32_t height);
  void Collect(Set set, uint32_t first, std::vector<uint32_t>& out) const;
  size_t SlotOf(const Node& node) const;

  uint32_t height_ = 0;
  std::vector<Node> nodes_;
  // For each node, the first branch that has it as its newer child. An edit makes a path of such
  // branches, which so need no visit to the table, and no miss in the cache.
  std::vector<Set> first_parent_;
  // Open addressing over the other nodes.
  std::vector<Set> table_;
  size_t num_in_table_ = 0;
  // Direct-mapped, so that it forgets instead of growing.
  std::vector<Memo> memo_;
};

}  // namespace reclaim

#endif  // RECLAIM_BASE_SHARED_SETS_H_
