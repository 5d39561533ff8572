#include "reclaim/base/shared_sets.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace reclaim {
namespace {

size_t Mix(uint64_t bits) {
  bits = (bits ^ (bits >> 32)) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 29)) * 0xBF58476D1CE4E5B9;
  return bits >> 32;
}

uint64_t Pair(SharedSets::Set low, SharedSets::Set high) {
  return static_cast<uint64_t>(low) | static_cast<uint64_t>(high) << 32;
}

}  // namespace

SharedSets::SharedSets(size_t limit) : nodes_(1), first_parent_(1), table_(32) {
  while ((size_t{64} << height_) < limit) ++height_;
  if (height_ > 0) memo_.resize(size_t{16} << std::min(height_, 10U));
}

size_t SharedSets::SlotOf(const Node& node) const {
  for (size_t slot = Mix(node.bits + node.height);; ++slot) {
    slot &= table_.size() - 1;
    const Node& there = At(table_[slot]);
    if (table_[slot] == Set::kEmpty || (there.bits == node.bits && there.height == node.height))
      return slot;
  }
}

SharedSets::Set SharedSets::Add(const Node& node) {
  nodes_.push_back(node);
  first_parent_.push_back(Set::kEmpty);
  return static_cast<Set>(nodes_.size() - 1);
}

SharedSets::Set SharedSets::Intern(Node node) {
  if (node.bits == 0) return Set::kEmpty;
  if (node.height > 0) {
    const auto newer = static_cast<uint32_t>(std::max(node.low(), node.high()));
    const Set first = first_parent_[newer];
    if (first == Set::kEmpty) return first_parent_[newer] = Add(node);
    if (At(first).bits == node.bits) return first;
  }
  if (num_in_table_ * 2 >= table_.size()) {
    for (const Set set : std::exchange(table_, std::vector<Set>(table_.size() * 4))) {
      if (set != Set::kEmpty) table_[SlotOf(At(set))] = set;
    }
  }
  Set& entry = table_[SlotOf(node)];
  if (entry == Set::kEmpty) {
    entry = Add(node);
    ++num_in_table_;
  }
  return entry;
}

SharedSets::Set SharedSets::Leaf(uint64_t bits) {
  return Intern({bits, static_cast<uint32_t>(std::popcount(bits)), 0});
}

SharedSets::Set SharedSets::Branch(Set low, Set high, uint32_t height) {
  return Intern({Pair(low, high), At(low).size + At(high).size, height});
}

SharedSets::Set SharedSets::Edit(Operation operation, Set set, absl::Span<uint32_t> elements) {
  std::sort(elements.begin(), elements.end());
  return EditBelow(operation, set, elements, height_);
}

// NOLINTBEGIN(misc-no-recursion): bounded by the height of the trie.
SharedSets::Set SharedSets::EditBelow(Operation operation, Set set,
                                      absl::Span<const uint32_t> sorted, uint32_t height) {
  if (sorted.empty() || (set == Set::kEmpty && operation == Operation::kDifference)) return set;
  const Node node = At(set);
  if (height == 0) {
    uint64_t bits = 0;
    for (uint32_t element : sorted) bits |= uint64_t{1} << (element % 64);
    bits = operation == Operation::kUnion ? node.bits | bits : node.bits & ~bits;
    return bits == node.bits ? set : Leaf(bits);
  }
  const auto is_low = [&](uint32_t element) { return (element >> (height + 5) & 1) == 0; };
  const size_t split = std::partition_point(sorted.begin(), sorted.end(), is_low) - sorted.begin();
  const Set low = EditBelow(operation, node.low(), sorted.first(split), height - 1);
  const Set high = EditBelow(operation, node.high(), sorted.subspan(split), height - 1);
  return Pair(low, high) == node.bits ? set : Branch(low, high, height);
}

SharedSets::Set SharedSets::Combine(Operation operation, Set a, Set b, uint32_t height) {
  const bool unites = operation == Operation::kUnion;
  if (b == Set::kEmpty) return a;
  if (a == Set::kEmpty || a == b) return unites ? b : Set::kEmpty;
  const Node x = At(a), y = At(b);
  if (height == 0) {
    const uint64_t bits = unites ? x.bits | y.bits : x.bits & ~y.bits;
    return bits == x.bits ? a : bits == y.bits ? b : Leaf(bits);
  }
  Memo& memo = memo_[Mix(Pair(a, b)) & (memo_.size() - 1)];
  if (memo.a == a && memo.b == b && memo.operation == operation) return memo.result;
  const Set low = Combine(operation, x.low(), y.low(), height - 1);
  const Set high = Combine(operation, x.high(), y.high(), height - 1);
  const uint64_t bits = Pair(low, high);
  memo = {a, b, bits == x.bits ? a : bits == y.bits ? b : Branch(low, high, height), operation};
  return memo.result;
}

void SharedSets::Collect(Set set, uint32_t first, std::vector<uint32_t>& out) const {
  const Node& node = At(set);
  if (node.height == 0) {
    for (uint64_t bits = node.bits; bits != 0; bits &= bits - 1)
      out.push_back(first + std::countr_zero(bits));
    return;
  }
  Collect(node.low(), first, out);
  Collect(node.high(), first + (32U << node.height), out);
}
// NOLINTEND(misc-no-recursion)

bool SharedSets::Contains(Set set, uint32_t element) const {
  const Node* node = &At(set);
  while (node->height > 0)
    node = &At((element >> (node->height + 5) & 1) != 0 ? node->high() : node->low());
  return (node->bits >> (element % 64) & 1) != 0;
}

uint32_t SharedSets::Max(Set set) const {
  uint32_t first = 0;
  const Node* node = &At(set);
  while (node->height > 0) {
    const bool high = node->high() != Set::kEmpty;
    if (high) first += 32U << node->height;
    node = &At(high ? node->high() : node->low());
  }
  return first + std::bit_width(node->bits) - 1;
}

std::vector<uint32_t> SharedSets::Elements(Set set) const {
  std::vector<uint32_t> elements;
  elements.reserve(Size(set));
  Collect(set, 0, elements);
  return elements;
}

}  // namespace reclaim
