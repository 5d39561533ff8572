#ifndef RECLAIM_ANALYSIS_POINT_LIVENESS_H_
#define RECLAIM_ANALYSIS_POINT_LIVENESS_H_

#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "reclaim/analysis/liveness.h"

namespace reclaim {

// An instruction: its node, and its position there from 0.
struct ProgramPoint {
  uint32_t node, position;
};

// The definitions and uses of a function in SSA form with phis, instruction by instruction. A value
// without a definition, such as a parameter of the function, is live from the entry.
class PointFacts {
 public:
  explicit PointFacts(size_t num_values) : num_values_(num_values) {}

  void Define(ProgramPoint point, uint32_t value) { definitions_.push_back({point, value}); }
  void Use(ProgramPoint point, uint32_t value) { uses_.push_back({point, value}); }
  // A phi, or a block parameter, is defined before every instruction of its node.
  void DefinePhi(uint32_t node, uint32_t value) { definitions_.push_back({{node, kPhi}, value}); }
  // Its operands are used on their edges, and not where it stands.
  void UseOnEdge(uint32_t from, uint32_t to, uint32_t value) {
    edge_uses_.push_back({from, to, value});
  }

  // For testing an adapter: says where the facts are not in strict SSA form, or name no edge.
  absl::Status Validate(const ControlFlow& flow) const;
  // As the analyses of whole nodes take them.
  ValueFacts ByNode(const ControlFlow& flow) const;

 private:
  friend class PointLiveness;

  static constexpr uint32_t kPhi = kNoNode;
  struct Fact {
    ProgramPoint point;
    uint32_t value;
  };
  struct EdgeUse {
    uint32_t from, to, value;
  };

  size_t num_values_;
  std::vector<Fact> definitions_, uses_;
  std::vector<EdgeUse> edge_uses_;
};

// Liveness at an instruction and on an edge.
//
//   0: a = ...        a is live after 0 and before 1, and dead after 1
//   1: b = a + 1      b is live on the edge, and not into ^next
//      jump ^next     ^next: c = phi b
//
// Needs: facts that validate.
// Costs: as `Liveness`, and constant time for a question about one value.
class PointLiveness {
 public:
  PointLiveness(const ControlFlow& flow, const PointFacts& facts);

  const Liveness& nodes() const { return nodes_; }
  bool IsLiveBefore(ProgramPoint point, uint32_t value) const;
  bool IsLiveAfter(ProgramPoint point, uint32_t value) const {
    return IsLiveBefore({point.node, point.position + 1}, value);
  }
  // Into `to`, or as an operand of one of its phis.
  bool IsLiveOnEdge(uint32_t from, uint32_t to, uint32_t value) const;
  // What is live at the end of `from` and not on this edge, in ascending order.
  std::vector<uint32_t> DyingOnEdge(uint32_t from, uint32_t to) const;

 private:
  Liveness nodes_;
  // The first point at which each value exists.
  std::vector<ProgramPoint> starts_;
  // By node and value. A use on an edge is at kNoNode.
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> last_use_;
  absl::flat_hash_set<std::tuple<uint32_t, uint32_t, uint32_t>> on_edges_;
  Digraph passed_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_POINT_LIVENESS_H_
