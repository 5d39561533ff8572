#include "reclaim/analysis/internal/updates.h"

#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"
#include "reclaim/ir/sites.h"

namespace reclaim {
namespace {

using Kind = FlowMove::Kind;

bool IsUpdate(const ValueFlow& flow, const FlowMove& move) {
  if (!flow.OperandOf(move).valid() || move.kind == Kind::kJump) return false;
  const Value* param = flow.ParameterOf(move);
  return param != nullptr
             ? param->convention.updated
             : move.site.operand == 0 && UpdatedOperand(flow.module(), *flow.InstOf(move)).valid();
}

bool PassesOn(const FlowMove& move) {
  return move.kind == Kind::kJump || move.kind == Kind::kArgument;
}

}  // namespace

Updates::Updates(const Module& module)
    : flow_(module), updated_(flow_.graph(), [&](const FlowMove& move) {
        if (IsUpdate(flow_, move)) return FlowMarks::kMarkFrom;
        const bool is_field = move.kind == Kind::kGet && flow_.InstOf(move)->op == Opcode::kField;
        return PassesOn(move) || is_field ? FlowMarks::kBackward : FlowMarks::kIgnore;
      }) {}

IdMap<InstId, ValueList> Updates::In(FuncId function) const {
  IdMap<InstId, ValueList> written;
  for (const FlowMove& move : flow_.MovesIn(function)) {
    if (!IsUpdate(flow_, move) && !(PassesOn(move) && updated_.Has(move.to))) continue;
    if (written.size() == 0)
      written = IdMap<InstId, ValueList>(flow_.module()[function].num_insts());
    written[InstId(move.site.instruction)].push_back(flow_.OperandOf(move));
  }
  return written;
}

bool UpdatesAnything(const Module& module) {
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    if (std::ranges::any_of(fn.params(),
                            [&](ValueId param) { return fn[param].convention.updated; }))
      return true;
  }
  return !FunctionsWith(module, {Opcode::kUpdate, Opcode::kPaste, Opcode::kResize, Opcode::kAppend})
              .empty();
}

}  // namespace reclaim
