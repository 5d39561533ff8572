#ifndef RECLAIM_ANALYSIS_VALUE_FLOW_H_
#define RECLAIM_ANALYSIS_VALUE_FLOW_H_

#include "reclaim/analysis/flow_classes.h"
#include "reclaim/analysis/flow_marks.h"
#include "reclaim/analysis/flow_reach.h"
#include "reclaim/analysis/move_graph.h"
#include "reclaim/analysis/numbering.h"

namespace reclaim {

// Where the values of a module can go: through jumps, calls, fields, elements, memory, captures,
// globals, boxes, exceptions and `apply`. Foreign functions add what they declare, at each call. It
// is our IR as a `MoveProgram`; give `graph()` to a solver.
//
//   %p = construct Pair %a, %b       put %a into %p.0, put %b into %p.1
//   %x = call @first %p        =>    argument %p to the parameter, result to %x
//
// Each operand that is followed is `from` in exactly one move whose site names it. If the
// instruction has one result and can be removed, that is `to`.
//
// Needs: a verified module, in any stage. Its code may change afterwards, except for `InstOf`.
// Costs: linear; a closure costs as much as its type is long.
class ValueFlow {
 public:
  // Follows references.
  explicit ValueFlow(const Module& module);
  // A value of another type is kNoNode in moves.
  ValueFlow(const Module& module, absl::FunctionRef<bool(TypeId)> followed);

  const Module& module() const { return module_; }
  const MoveGraph& graph() const { return graph_; }
  // The first nodes are the values, as this numbers them.
  const ValueNumbering& values() const { return values_; }
  uint32_t Node(FuncId function, ValueId value) const { return values_(function, value); }
  uint32_t ResultNode(FuncId function, size_t position) const {
    return graph_.ResultNode(function.index, position);
  }

  // What every `raise` shares with every `catch`; kNoNode if there is neither.
  uint32_t exception_node() const { return exception_node_; }

  uint32_t FieldLabel(CtorId ctor, size_t position) const {
    return FlowMove::Field(first_field_[ctor] + position);
  }

  // In the order of the blocks' ids, and then of their instructions.
  absl::Span<const FlowMove> MovesIn(FuncId function) const {
    return graph_.moves().subspan(first_move_[function.index],
                                  first_move_[function.index + 1] - first_move_[function.index]);
  }
  static FuncId FunctionOf(const FlowMove& move) { return FuncId(move.site.function); }
  // Null for what a signature says of C, of `main` or of a global.
  const Inst* InstOf(const FlowMove& move) const {
    return move.site.instruction == kNoNode
               ? nullptr
               : &module_[FunctionOf(move)][InstId(move.site.instruction)];
  }
  // The operand or edge argument that `move` is the move of, if any.
  ValueId OperandOf(const FlowMove& move) const {
    return move.site.operand == kNoNode ? ValueId() : Local(move, move.from);
  }
  // A node that is a value of the function that `move` stands in.
  ValueId Local(const FlowMove& move, uint32_t node) const {
    return ValueId(node - values_(FunctionOf(move), ValueId(0)));
  }
  // The parameter that the operand of a call goes to, in a foreign function too; otherwise null.
  const Value* ParameterOf(const FlowMove& move) const;

  // As a step in a chain of reasons: "it is stored in memory".
  Note Describe(const FlowMove& move) const;

 private:
  const Module& module_;
  ValueNumbering values_;
  std::vector<uint32_t> first_move_;
  IdMap<CtorId, uint32_t> first_field_;
  uint32_t exception_node_ = kNoNode;
  MoveGraph graph_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_VALUE_FLOW_H_
