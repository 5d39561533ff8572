#ifndef RECLAIM_ANALYSIS_NESTING_H_
#define RECLAIM_ANALYSIS_NESTING_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "reclaim/analysis/components.h"
#include "reclaim/analysis/control_flow.h"
#include "reclaim/analysis/free_variables.h"
#include "reclaim/base/ancestors.h"
#include "reclaim/base/dominator_tree.h"

namespace reclaim {

// The nesting tree: each node hangs below the innermost node that binds one of its free variables.
// That may be higher than its dominator. The idea is MimIR's.
//
// Needs: the reference graph and its free variables. `function_of` gives the function of a block,
//        below which it stays whatever it uses, or kNoNode for a node that is a function.
// Gives: a tree of the reachable nodes, rooted at the graph's entry.
// Costs: near linear.
class Nesting {
 public:
  Nesting(
      const ControlFlow& references, const FreeVariables& free_variables,
      absl::FunctionRef<uint32_t(uint32_t)> function_of = [](uint32_t) { return kNoNode; });

  uint32_t root() const { return nodes_[0]; }
  // Parents first.
  const std::vector<uint32_t>& nodes() const { return nodes_; }
  uint32_t Parent(uint32_t node) const { return tree_.Parent(node); }
  uint32_t Level(uint32_t node) const { return tree_.Depth(node); }
  uint32_t CommonAncestor(uint32_t a, uint32_t b) const { return tree_.Common(a, b); }
  // Component by component, users before the nodes that they use.
  absl::Span<const uint32_t> Children(uint32_t node) const { return children_[node]; }

  // The siblings that something in the subtree of `node` refers to, itself included; and the
  // converse.
  absl::Span<const uint32_t> Dependencies(uint32_t node) const { return dependencies_[node]; }
  absl::Span<const uint32_t> Dependents(uint32_t node) const { return dependents_[node]; }
  // The siblings that depend on `node` and it on them, and `node`.
  absl::Span<const uint32_t> Component(uint32_t node) const {
    return components_->Members(components_->Of(node));
  }
  bool IsRecursive(uint32_t node) const { return components_->IsCyclic(node); }
  bool IsMutuallyRecursive(uint32_t node) const { return Component(node).size() > 1; }
  bool IsDirectlyRecursive(uint32_t node) const {
    return IsRecursive(node) && !IsMutuallyRecursive(node);
  }
  // How many of the node and its ancestors are recursive.
  uint32_t LoopDepth(uint32_t node) const { return loop_depth_[node]; }
  // The sibling, or else the parent, through which every reference to `node` is reached.
  uint32_t SiblingDominator(uint32_t node) const {
    return sibling_dominators_->ImmediateDominator(node);
  }

  // For Graphviz: the tree in solid lines, dependencies dashed.
  std::string ToDot(absl::FunctionRef<std::string(uint32_t)> label) const;

 private:
  void FindDependencies(const ControlFlow& references);

  std::vector<uint32_t> nodes_;
  Ancestors tree_;
  Digraph children_;
  Digraph dependencies_;
  Digraph dependents_;
  std::optional<Components> components_;
  std::optional<DominatorTree> sibling_dominators_;
  std::vector<uint32_t> loop_depth_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_NESTING_H_
