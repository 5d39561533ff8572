#ifndef RECLAIM_BASE_WORKLIST_H_
#define RECLAIM_BASE_WORKLIST_H_

#include <cstddef>
#include <cstdint>
#include <vector>

namespace reclaim {

// The nodes that a fact has reached, and those of them that have yet to pass it on.
class Worklist {
 public:
  explicit Worklist(size_t size) : seen_(size) {}

  // Returns whether `node` is new.
  bool Add(uint32_t node) {
    if (seen_[node]) return false;
    seen_[node] = true;
    order_.push_back(node);
    return true;
  }
  bool Has(uint32_t node) const { return seen_[node]; }
  bool done() const { return next_ == order_.size(); }
  // First in, first out, so that chains of reasons are the shortest.
  uint32_t Take() { return order_[next_++]; }

 private:
  std::vector<bool> seen_;
  std::vector<uint32_t> order_;
  size_t next_ = 0;
};

}  // namespace reclaim

#endif  // RECLAIM_BASE_WORKLIST_H_
