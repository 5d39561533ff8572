#include "reclaim/analysis/escape.h"

namespace reclaim {
namespace {

using Kind = FlowMove::Kind;

// Whether `to` points into the object of `from`, and into no other.
bool IsDerivation(const Inst& inst, const FlowMove& move) {
  return move.kind == Kind::kCopy && inst.op != Opcode::kBox && inst.op != Opcode::kExtend &&
         inst.op != Opcode::kFill;
}

FlowTreatment ByDefault(const ValueFlow& flow, const FlowMove& move) {
  const Inst* inst = flow.InstOf(move);
  // To be returned is no escape, whoever the caller is.
  if (inst == nullptr)
    return move.kind == Kind::kLeak && !flow.graph().IsResultNode(move.from)
               ? FlowTreatment::kLose
               : FlowTreatment::kIgnore;
  if (inst->op == Opcode::kClosure)
    return move.kind == Kind::kHold ? FlowTreatment::kLose : FlowTreatment::kIgnore;

  if (move.kind == Kind::kUse || move.kind == Kind::kLend) return FlowTreatment::kIgnore;
  return move.kind == Kind::kJump || move.crosses_call() || IsDerivation(*inst, move)
             ? FlowTreatment::kFollow
             : FlowTreatment::kLose;
}

}  // namespace

Escape::Escape(const Module& module)
    : owned_(std::make_shared<ValueFlow>(module)), flow_(owned_.get()) {
  Solve([&](const FlowMove& move) { return ByDefault(*flow_, move); });
}

Escape::Escape(const ValueFlow& flow, FlowPolicy policy) : flow_(&flow) { Solve(policy); }

void Escape::Solve(FlowPolicy policy) {
  solver_.emplace(flow_->graph(), policy);
  freed_.emplace(flow_->graph(), [&](const FlowMove& move) {
    const Inst* inst = flow_->InstOf(move);
    if (inst != nullptr && inst->op == Opcode::kFree) return FlowTreatment::kLose;
    return move.is_identity() && move.kind != Kind::kShare && policy(move) == FlowTreatment::kFollow
               ? FlowTreatment::kFollow
               : FlowTreatment::kIgnore;
  });
  leaves_block_ = FlowMarks(flow_->graph(), [&](const FlowMove& move) {
    const ValueId operand = flow_->OperandOf(move);
    if (!operand.valid()) return FlowMarks::kIgnore;
    const Inst& inst = *flow_->InstOf(move);
    const bool is_far = move.kind == Kind::kJump || IsCall(inst.op) ||
                        flow_->module()[ValueFlow::FunctionOf(move)].BlockOf(operand) != inst.block;
    return (is_far ? FlowMarks::kMarkFrom : 0) |
           (IsDerivation(inst, move) ? FlowMarks::kBackward : 0);
  });
}

Escape::Reach Escape::Of(FuncId function, ValueId value) const {
  const uint32_t node = flow_->Node(function, value);
  if (solver_->Escapes(node)) return Reach::kEscapes;
  if (solver_->IsReturned(node)) return Reach::kReturned;
  return leaves_block_.Has(node) ? Reach::kShared : Reach::kConfined;
}

std::vector<const FlowMove*> Escape::Route(FuncId function, ValueId value) const {
  std::vector<const FlowMove*> route;
  for (uint32_t move : solver_->Route(flow_->Node(function, value)))
    route.push_back(&flow_->graph().moves()[move]);
  return route;
}

std::vector<Note> Escape::Why(FuncId function, ValueId value) const {
  const std::vector<const FlowMove*> route = Route(function, value);
  std::vector<Note> notes;
  for (const FlowMove* move : route) {
    // A step to a value without a name tells the reader nothing.
    const bool is_silent =
        move != route.back() && move->kind != Kind::kArgument &&
        move->to < flow_->values().size() &&
        !flow_->module()[ValueFlow::FunctionOf(*move)][flow_->Local(*move, move->to)].name.valid();
    if (!is_silent) notes.push_back(flow_->Describe(*move));
  }
  return notes;
}

}  // namespace reclaim
