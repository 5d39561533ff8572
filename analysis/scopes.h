#ifndef RECLAIM_ANALYSIS_SCOPES_H_
#define RECLAIM_ANALYSIS_SCOPES_H_

#include <cstdint>
#include <vector>

#include "reclaim/analysis/control_flow.h"
#include "reclaim/analysis/free_variables.h"
#include "reclaim/analysis/nesting.h"
#include "reclaim/analysis/numbering.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Free variables and nesting for a whole module. Each block is a node, an entry block standing for
// its function, and one more node is the root, which refers to every top-level function.
//
// Costs: near linear, however deep functions nest.
class Scopes {
 public:
  struct Variable {
    FuncId function;
    ValueId value;
  };

  explicit Scopes(const Module& module);

  const BlockNumbering& nodes() const { return nodes_; }
  const ValueNumbering& values() const { return values_; }
  const ControlFlow& references() const { return references_; }
  const FreeVariables& free_variables() const { return free_variables_; }
  Nesting ComputeNesting() const;

  // False for a nested function that nothing calls or makes a closure of.
  bool IsReferenced(FuncId function) const {
    return references_.IsReachable(nodes_(function, Function::kEntry));
  }
  // The values of enclosing functions that `function` needs, itself or for the nested functions
  // that it refers to, in order of definition.
  std::vector<Variable> Captures(FuncId function) const;

 private:
  BlockNumbering nodes_;
  ValueNumbering values_;
  ControlFlow references_;
  FreeVariables free_variables_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_SCOPES_H_
