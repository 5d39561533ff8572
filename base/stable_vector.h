#ifndef RECLAIM_BASE_STABLE_VECTOR_H_
#define RECLAIM_BASE_STABLE_VECTOR_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace reclaim {

// An array indexed by id whose elements never move, so that a pass can hold a reference to one
// instruction while it adds another. It is a few flat chunks, each twice as long as the last.
template <typename IdT, typename T>
class StableVector {
 public:
  StableVector() = default;
  StableVector(StableVector&&) noexcept = default;
  StableVector& operator=(StableVector&&) noexcept = default;
  // Chunk by chunk, a copy would lose the spare capacity that keeps elements in place.
  StableVector(const StableVector& other) {
    for (size_t i = 0; i < other.size(); ++i) Add(other[IdT(i)]);
  }
  StableVector& operator=(const StableVector& other) {
    if (this != &other) *this = StableVector(other);
    return *this;
  }
  ~StableVector() = default;

  IdT Add(T element) {
    if (ChunkOf(size_) == chunks_.size()) {
      chunks_.emplace_back().reserve(kFirstChunk << ChunkOf(size_));
    }
    chunks_.back().push_back(std::move(element));
    return IdT(size_++);
  }

  const T& operator[](IdT id) const {
    const size_t chunk = ChunkOf(id.index);
    const T& element = chunks_[chunk][id.index + kFirstChunk - (kFirstChunk << chunk)];
    // Most readers sweep in order, and the processor's own prefetching stops at the end of a page.
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie outside the chunk.
    __builtin_prefetch(
        reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(&element) + 24 * sizeof(T)));
    return element;
  }
  T& operator[](IdT id) { return const_cast<T&>(std::as_const(*this)[id]); }
  size_t size() const { return size_; }

 private:
  static constexpr size_t kFirstChunk = 8;
  static size_t ChunkOf(size_t index) {
    return std::countl_zero(kFirstChunk) - std::countl_zero(index + kFirstChunk);
  }

  std::vector<std::vector<T>> chunks_;
  size_t size_ = 0;
};

}  // namespace reclaim

#endif  // RECLAIM_BASE_STABLE_VECTOR_H_
