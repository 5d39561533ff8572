#ifndef RECLAIM_BASE_STABLE_VECTOR_H_
#define RECLAIM_BASE_STABLE_VECTOR_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

namespace reclaim {

// An array indexed by id whose elements never move, so that a pass can hold a reference to one
// instruction while it adds another, and a thread can read one while another thread adds some. It
// is a first chunk of any length, and then flat chunks that double.
template <typename IdT, typename T>
class StableVector {
 public:
  StableVector() = default;
  explicit StableVector(size_t capacity)
      : first_(capacity == 0 ? nullptr : Allocator().allocate(capacity)), first_length_(capacity) {}
  StableVector(const StableVector& other) : StableVector(other.size()) {
    for (size_t i = 0; i < other.size(); ++i) Add(other[IdT(i)]);
  }
  StableVector(StableVector&& other) noexcept
      : first_(std::exchange(other.first_, nullptr)),
        first_length_(std::exchange(other.first_length_, 0)),
        size_(std::exchange(other.size_, 0)),
        later_(std::move(other.later_)) {}
  StableVector& operator=(StableVector other) noexcept {
    std::swap(first_, other.first_);
    std::swap(first_length_, other.first_length_);
    std::swap(size_, other.size_);
    std::swap(later_, other.later_);
    return *this;
  }
  ~StableVector() {
    for (size_t i = 0; i < size_; ++i) std::destroy_at(Address(i));
    if (first_ != nullptr) Allocator().deallocate(first_, first_length_);
    for (size_t chunk = 0; later_ != nullptr && (*later_)[chunk] != nullptr; ++chunk)
      Allocator().deallocate((*later_)[chunk], kLeast << chunk);
  }

  IdT Add(T element) {
    if (size_ >= first_length_) MakeRoom();
    std::construct_at(Address(size_), std::move(element));
    return IdT(size_++);
  }

  const T& operator[](IdT id) const {
    const T* element = Address(id.index);
    // Most readers sweep in order, and the processor's own prefetching stops at the end of a page.
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie outside the chunk.
    __builtin_prefetch(
        reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(element) + 24 * sizeof(T)));
    return *element;
  }
  T& operator[](IdT id) { return const_cast<T&>(std::as_const(*this)[id]); }
  size_t size() const { return size_; }

  // Asks the processor to load the first few elements.
  void Prefetch() const {
    constexpr size_t kLine = 64, kMaxBytes = 1024;
    const size_t bytes = std::min(std::min(size_, first_length_) * sizeof(T), kMaxBytes);
    for (size_t offset = 0; offset < bytes; offset += kLine)
      __builtin_prefetch(reinterpret_cast<const char*>(first_) + offset);
  }

 private:
  using Allocator = std::allocator<T>;
  // One more than 32-bit ids can need, so that a null ends the list.
  using Chunks = std::array<T*, 31>;
  static constexpr size_t kLeast = 8;

  // Of the element that stands `past` places after the first chunk.
  static size_t ChunkOf(size_t past) {
    return std::countl_zero(kLeast) - std::countl_zero(past + kLeast);
  }

  T* Address(size_t index) const {
    if (index < first_length_) return first_ + index;
    const size_t past = index - first_length_, chunk = ChunkOf(past);
    return (*later_)[chunk] + (past + kLeast - (kLeast << chunk));
  }

  void MakeRoom() {
    if (first_ == nullptr) {
      first_ = Allocator().allocate(first_length_ = kLeast);
      return;
    }
    if (later_ == nullptr) later_ = std::make_unique<Chunks>();
    const size_t chunk = ChunkOf(size_ - first_length_);
    if ((*later_)[chunk] == nullptr) (*later_)[chunk] = Allocator().allocate(kLeast << chunk);
  }

  T* first_ = nullptr;
  uint32_t first_length_ = 0;
  uint32_t size_ = 0;
  std::unique_ptr<Chunks> later_;
};

}  // namespace reclaim

#endif  // RECLAIM_BASE_STABLE_VECTOR_H_
