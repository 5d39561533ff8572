#ifndef RECLAIM_ANALYSIS_COMPONENTS_H_
#define RECLAIM_ANALYSIS_COMPONENTS_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "reclaim/base/digraph.h"

namespace reclaim {

// The strongly connected components of a graph, numbered so that every arc leads to the same
// component or an earlier one: callees before callers.
//
// Costs: linear.
class Components {
 public:
  explicit Components(const Digraph& graph);

  uint32_t size() const { return members_.size(); }
  uint32_t Of(uint32_t node) const { return component_[node]; }
  // In ascending order.
  absl::Span<const uint32_t> Members(uint32_t component) const { return members_[component]; }
  // Whether the node lies on a cycle.
  bool IsCyclic(uint32_t node) const { return cyclic_[component_[node]]; }

 private:
  std::vector<uint32_t> component_;
  std::vector<bool> cyclic_;
  Digraph members_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_COMPONENTS_H_
