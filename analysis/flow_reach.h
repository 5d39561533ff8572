#ifndef RECLAIM_ANALYSIS_FLOW_REACH_H_
#define RECLAIM_ANALYSIS_FLOW_REACH_H_

#include "reclaim/analysis/flow_classes.h"
#include "reclaim/analysis/flow_marks.h"

namespace reclaim {

// Whether a value can get from one node to another, and how. A value that enters a function by one
// call leaves it only by that call, unless it goes through an object or a global. What is put into
// a part comes out wherever that part of an object of the same class is read.
//
//   a = same(x); b = same(y)      x reaches a, and not b
//
// Needs: the classes of the graph, with every move followed.
// Gives: every real flow, and others. One more node, `outside`, stands for all unknown code.
// Costs: near linear, and linear again for each search, which answers for all nodes at once.
class FlowReach {
 public:
  class Search {
   public:
    bool Has(uint32_t node) const;
    // The moves of a shortest way between the node and the start of the search, in the direction of
    // the flow. A call that the value only passes through appears as its kResult.
    std::vector<uint32_t> Path(uint32_t node) const;

   private:
    friend class FlowReach;
    FlowMarks marks_;
    bool is_backward_ = false;
  };

  FlowReach(const MoveGraph& graph, const FlowClasses& classes);

  uint32_t outside() const { return outside_; }
  // Where the values of `sources` can go.
  Search From(absl::Span<const uint32_t> sources) const;
  // What can get to one of `sinks`.
  Search Into(absl::Span<const uint32_t> sinks) const;

 private:
  uint32_t outside_, size_;
  std::vector<FlowMarks::Step> steps_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_FLOW_REACH_H_
