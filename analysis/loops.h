#ifndef RECLAIM_ANALYSIS_LOOPS_H_
#define RECLAIM_ANALYSIS_LOOPS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "reclaim/analysis/control_flow.h"

namespace reclaim {

// The loop nesting forest (Havlak, in Ramalingam's near-linear form). A loop is a strongly
// connected set of nodes, named by its header: the member that depth-first search reaches first.
// The loops inside it are those that remain without the header. Unreachable nodes are in no loop.
//
// Costs: near linear.
class Loops {
 public:
  explicit Loops(const ControlFlow& flow);

  bool empty() const { return empty_; }
  bool IsHeader(uint32_t node) const { return is_header_[node]; }
  // The header of the innermost loop that holds `node`, or kNoNode.
  uint32_t LoopOf(uint32_t node) const { return is_header_[node] ? node : outer_[node]; }
  // The same, but for a header it skips the loop that it heads.
  uint32_t Enclosing(uint32_t node) const { return outer_[node]; }
  uint32_t Depth(uint32_t node) const { return depth_[node]; }
  // Whether the loop is entered at some node other than its header.
  bool IsIrreducible(uint32_t header) const { return irreducible_[header]; }
  // For an edge that is no back edge, by its `ArcIndex`: the header of the outermost loop that it
  // enters, or its target if it enters none.
  uint32_t Entered(size_t arc) const { return entered_[arc]; }

 private:
  void Finish(const ControlFlow& flow);

  bool empty_ = true;
  std::vector<bool> is_header_;
  std::vector<bool> irreducible_;
  std::vector<uint32_t> outer_;
  std::vector<uint32_t> depth_;
  std::vector<uint32_t> entered_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_LOOPS_H_
