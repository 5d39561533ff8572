#ifndef RECLAIM_ANALYSIS_CALL_GRAPH_H_
#define RECLAIM_ANALYSIS_CALL_GRAPH_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "reclaim/analysis/components.h"
#include "reclaim/base/digraph.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Who calls whom directly, and which functions can be entered in other ways. A node is a
// function's index.
//
// Costs: linear.
class CallGraph {
 public:
  struct Site {
    FuncId caller;
    InstId inst;
  };

  explicit CallGraph(const Module& module);

  // One arc per call.
  const Digraph& callees() const { return callees_; }
  absl::Span<const Site> CallSites(FuncId callee) const {
    return {sites_.data() + callers_.ArcIndex(callee.index, 0), callers_[callee.index].size()};
  }
  // Callees come before their callers.
  const Components& components() const { return components_; }
  bool IsRecursive(FuncId function) const { return components_.IsCyclic(function.index); }
  bool InSameComponent(FuncId a, FuncId b) const {
    return components_.Of(a.index) == components_.Of(b.index);
  }
  // All functions, callees first.
  std::vector<FuncId> BottomUp() const;

  bool IsClosureTarget(FuncId function) const { return closure_target_[function]; }
  // Whether it has a body and all its callers are known calls, so that its signature may change.
  bool IsPrivate(FuncId function) const { return private_[function] && !closure_target_[function]; }

 private:
  Digraph callees_;
  Components components_;
  Digraph callers_;
  // One for each arc of `callers_`.
  std::vector<Site> sites_;
  IdMap<FuncId, bool> closure_target_;
  IdMap<FuncId, bool> private_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_CALL_GRAPH_H_
