#ifndef RECLAIM_ANALYSIS_FLOW_CLASSES_H_
#define RECLAIM_ANALYSIS_FLOW_CLASSES_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "reclaim/analysis/move_graph.h"
#include "reclaim/base/digraph.h"

namespace reclaim {

// What must share a representation: two nodes are in one class if a value can go from either to the
// other, or if they are the same part of objects of one class (Steensgaard, 1996). Since closures
// are objects, that also finds what each `apply` may call.
//
//   a -> p, b -> p, x into a.0, y out of b.0      classes: {a, b, p}, {x, y}
//
// A class is *exposed* if a member is lost from sight or comes from there. So are its parts, and
// those of what is lent. Members of any two exposed classes may be the same object.
//
// Costs: N log N.
class FlowClasses {
 public:
  // Follows every move.
  explicit FlowClasses(const MoveGraph& graph);
  FlowClasses(const MoveGraph& graph, FlowPolicy policy, absl::Span<const uint32_t> exposed = {});

  // A class is named by one of its nodes.
  uint32_t ClassOf(uint32_t node) const { return class_[node]; }
  bool IsExposed(uint32_t node) const { return exposure_[class_[node]] == Exposure::kWhole; }
  bool HasExposedParts(uint32_t node) const { return exposure_[class_[node]] != Exposure::kNone; }
  // The move that exposes the node's class, or an object that holds it; kNoNode if none does.
  uint32_t ExposedBy(uint32_t node) const {
    return IsExposed(node) ? exposed_by_[class_[node]] : kNoNode;
  }
  // The functions of the closures in the node's class, in order. An exposed class may have others.
  absl::Span<const uint32_t> Targets(uint32_t node) const { return targets_[class_[node]]; }

 private:
  enum class Exposure : uint8_t { kNone, kParts, kWhole };

  std::vector<uint32_t> class_;
  std::vector<Exposure> exposure_;
  std::vector<uint32_t> exposed_by_;
  Digraph targets_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_FLOW_CLASSES_H_
