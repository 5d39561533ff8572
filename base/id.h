#ifndef RECLAIM_BASE_ID_H_
#define RECLAIM_BASE_ID_H_

#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace reclaim {

// A 32-bit index that cannot be confused with the index of another table. The default names
// nothing.
template <typename Tag>
struct Id {
  static constexpr uint32_t kInvalid = ~uint32_t{0};

  constexpr Id() = default;
  constexpr explicit Id(uint64_t i) : index(static_cast<uint32_t>(i)) {}
  constexpr bool valid() const { return index != kInvalid; }
  friend constexpr auto operator<=>(Id, Id) = default;

  template <typename H>
  friend H AbslHashValue(H hash, Id id) {
    return H::combine(std::move(hash), id.index);
  }

  uint32_t index = kInvalid;
};

// The ids from 0 up to a count, for range-based loops.
template <typename IdT>
class IdRange {
 public:
  struct Iterator {
    IdT operator*() const { return IdT(index); }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
    size_t index;
  };

  explicit IdRange(size_t count) : count_(count) {}
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count_}; }

 private:
  size_t count_;
};

// A side table with one entry per id.
template <typename IdT, typename T>
class IdMap {
 public:
  IdMap() = default;
  explicit IdMap(size_t size, const T& initial = T()) : entries_(size, Entry{initial}) {}

  T& operator[](IdT id) { return entries_[id.index].value; }
  const T& operator[](IdT id) const { return entries_[id.index].value; }
  size_t size() const { return entries_.size(); }
  // False for ids that were made after the table.
  bool covers(IdT id) const { return id.index < entries_.size(); }
  // The entry of `id`, for which the table grows if it must.
  T& Grow(IdT id) {
    if (!covers(id)) entries_.resize(size_t{id.index} + 1, Entry{T()});
    return (*this)[id];
  }

 private:
  // Wrapped so that a table of bool hands out real references.
  struct Entry {
    T value;
  };
  std::vector<Entry> entries_;
};

}  // namespace reclaim

#endif  // RECLAIM_BASE_ID_H_
