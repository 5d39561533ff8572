#ifndef RECLAIM_ANALYSIS_DOMINANCE_H_
#define RECLAIM_ANALYSIS_DOMINANCE_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "reclaim/analysis/control_flow.h"
#include "reclaim/base/ancestors.h"
#include "reclaim/base/dominator_tree.h"

namespace reclaim {

// The dominator tree, with common dominators.
//
// Costs: near linear to build; a common dominator takes logarithmic time, all else constant.
class Dominance : public DominatorTree {
 public:
  explicit Dominance(const ControlFlow& flow);

  // Both must be reachable.
  uint32_t CommonDominator(uint32_t a, uint32_t b) const { return ancestors_.Common(a, b); }

 private:
  Ancestors ancestors_;
};

// Iterated dominance frontiers. The frontiers themselves can be quadratic in size, so they are not
// stored: a range tree over the edges into joins reports them.
//
// Costs: near linear to build; a query takes a logarithm per node given or found.
class DominanceFrontiers {
 public:
  DominanceFrontiers(const ControlFlow& flow, const Dominance& dominance);

  // The joins where definitions in the reachable `nodes` meet others, as far as `scope` strictly
  // dominates them. kNoNode sets no limit.
  std::vector<uint32_t> Iterated(absl::Span<const uint32_t> nodes, uint32_t scope = kNoNode);

 private:
  void SetKey(size_t edge, uint32_t key);
  void FindEdges(uint32_t node, std::vector<uint32_t>& edges);

  const Dominance& dominance_;
  // Edges are sorted by the preorder number of their source; `first_edge_` is indexed by that.
  std::vector<uint32_t> first_edge_;
  std::vector<uint32_t> targets_;
  // An edge is in the frontier of the dominators of its source whose depth is at least its key.
  std::vector<uint32_t> keys_;
  std::vector<uint32_t> minimum_;
  std::vector<uint32_t> pending_;
  std::vector<bool> found_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_DOMINANCE_H_
