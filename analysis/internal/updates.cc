#include "reclaim/analysis/internal/updates.h"

#include "reclaim/analysis/internal/reusable_cells.h"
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

// A runtime that fixes the layouts has a compiler of its own, which has ordered its reads for
// reuse.
bool CountsCells(const Module& module, Updates::Cells cells) {
  return cells == Updates::Cells::kCounted && !module.target.fixed_layouts;
}

std::vector<uint32_t> ReusableNodes(const ValueFlow& flow) {
  const Module& module = flow.module();
  const Layouts layouts(module);
  std::vector<uint32_t> nodes;
  for (FuncId id : FunctionsWith(module, Opcode::kConstruct)) {
    FunctionAnalyses analyses(module[id]);
    for (ValueId cell : FindReusableCells(module, module[id], analyses, layouts, nullptr))
      nodes.push_back(flow.Node(id, cell));
  }
  return nodes;
}

}  // namespace

Updates::Updates(const Module& module, Cells cells)
    : flow_(module),
      updated_(
          flow_.graph(),
          [&](const FlowMove& move) {
            if (IsUpdate(flow_, move)) return FlowMarks::kMarkFrom;
            const bool is_field =
                move.kind == Kind::kGet && flow_.InstOf(move)->op == Opcode::kField;
            return PassesOn(move) || is_field ? FlowMarks::kBackward : FlowMarks::kIgnore;
          },
          CountsCells(module, cells) ? ReusableNodes(flow_) : std::vector<uint32_t>()) {}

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

bool UpdatesAnything(const Module& module, Updates::Cells cells) {
  if (CountsCells(module, cells) && module.num_ctors() > 0) return true;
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
