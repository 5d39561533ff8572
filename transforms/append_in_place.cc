#include "reclaim/transforms/append_in_place.h"

#include "reclaim/analysis/components.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/analysis/internal/uses.h"
#include "reclaim/analysis/value_flow.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

bool IsZero(const Function& fn, ValueId value) {
  const Inst* constant = fn.DefinedBy(value, Opcode::kConst);
  return constant != nullptr && AsConst(*constant).bits == 0;
}

// Whether `inst` fills the first rows of a new array, which nothing else uses.
bool StartsArray(const Function& fn, const Inst& inst, const IdMap<ValueId, uint32_t>& uses) {
  if (inst.op != Opcode::kPaste || !inst.has(kInBounds) || AsSelection(inst).picked != 0)
    return false;
  const Inst* blank = fn.DefinedBy(inst.operands[0], Opcode::kBlank);
  if (blank == nullptr || uses[blank->result()] != 1) return false;
  for (size_t axis = 0; axis < blank->operands.size(); ++axis) {
    if (!IsZero(fn, inst.operands[1 + 2 * axis]) ||
        (axis > 0 && inst.operands[2 + 2 * axis] != blank->operands[axis]))
      return false;
  }
  // With no more rows than its source, it is a `copy`.
  return inst.operands[2] != blank->operands[0];
}

// The updates that make a literal of rank 1, in order, if `inst` is its only use.
std::vector<const Inst*> LiteralOf(const Function& fn, const Inst& inst,
                                   const IdMap<ValueId, uint32_t>& uses) {
  std::vector<const Inst*> updates;
  ValueId array = inst.operands.back();
  for (const Inst* update;
       uses[array] == 1 && (update = fn.DefinedBy(array, Opcode::kUpdate)) != nullptr;
       array = update->operands[0]) {
    if (!update->has(kInBounds) || update->operands.size() != 3) return {};
    updates.push_back(update);
  }
  if (uses[array] != 1 || fn.DefinedBy(array, Opcode::kBlank) == nullptr) return {};
  std::ranges::reverse(updates);
  return updates;
}

void WriteLiteralsDirectly(Module& module, Function& fn) {
  const IdMap<ValueId, uint32_t> uses = CountUses(fn);
  Builder build(module, fn);
  Substitution same;
  for (BlockId block : fn.blocks()) {
    for (InstId id : build.Reopen(block)) {
      const Inst& inst = fn[id];
      const bool appends = inst.op == Opcode::kPaste && inst.has(kInBounds) &&
                           inst.operands.size() == 4 && AsSelection(inst).picked == 0 &&
                           fn.DefinedBy(inst.operands[0], Opcode::kResize) != nullptr;
      const std::vector<const Inst*> literal =
          appends ? LiteralOf(fn, inst, uses) : std::vector<const Inst*>();
      if (literal.empty()) {
        build.Keep(id);
        continue;
      }
      build.location = inst.location;
      ValueId array = inst.operands[0];
      for (const Inst* update : literal) {
        const ValueId index = build.Binary(Opcode::kAdd, inst.operands[1], update->operands[1]);
        array = build
                    .Add({.op = Opcode::kUpdate,
                          .flags = kInBounds,
                          .operands = {array, index, update->operands[2]}},
                         {fn.TypeOf(array)})
                    .result();
      }
      same.Set(inst.result(), array);
    }
  }
  same.Apply(fn);
}

bool IsNewString(const Function& fn, ValueId value) {
  return fn[value].inst.valid() && Info(fn[fn[value].inst].op).family == Family::kText &&
         Info(fn[fn[value].inst].op).gives == Gives::kOwned;
}

struct Join {
  FuncId function;
  Inst* inst;
  ValueId left;
  bool is_new = false;
};

std::vector<Join> FindJoins(Module& module) {
  const DestructorHolders holders(module);
  std::vector<Join> joins;
  for (FuncId id : FunctionsWith(module, {Opcode::kConcat, Opcode::kPaste})) {
    Function& fn = module[id];
    const IdMap<ValueId, uint32_t> uses = CountUses(fn);
    fn.ForEachInst([&](Inst& inst) {
      if (inst.op == Opcode::kConcat) {
        const ValueId left = inst.operands[0];
        joins.push_back({id, &inst, left, uses[left] == 1 && IsNewString(fn, left)});
      } else if (StartsArray(fn, inst, uses) && !holders.Has(fn.TypeOf(inst.result()))) {
        joins.push_back({id, &inst, inst.operands.back()});
      }
    });
  }
  return joins;
}

}  // namespace

absl::StatusOr<AppendInPlaceStats> AppendInPlace(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, AppendInPlacePass()));
  AppendInPlaceStats stats;
  const std::vector<Join> joins = FindJoins(module);
  if (joins.empty()) return stats;
  const ValueFlow flow(module);
  const FlowClasses classes(flow.graph());
  std::vector<Arc> arcs;
  arcs.reserve(joins.size());
  for (const Join& join : joins) {
    arcs.push_back({classes.ClassOf(flow.Node(join.function, join.left)),
                    classes.ClassOf(flow.Node(join.function, join.inst->result()))});
  }
  const Components rounds(Digraph(flow.graph().size(), arcs));
  std::vector<FuncId> resizing;
  for (size_t i = 0; i < joins.size(); ++i) {
    const auto& [id, inst, left, is_new] = joins[i];
    if (!is_new && rounds.Of(arcs[i].from) != rounds.Of(arcs[i].to)) continue;
    if (inst->op == Opcode::kConcat) {
      inst->op = Opcode::kAppend;
      ++stats.strings;
      continue;
    }
    inst->operands = {left, module[id].DefinedBy(inst->operands[0], Opcode::kBlank)->operands[0]};
    inst->op = Opcode::kResize;
    inst->flags = 0;
    ++stats.arrays;
    if (resizing.empty() || resizing.back() != id) resizing.push_back(id);
  }
  for (FuncId id : resizing) WriteLiteralsDirectly(module, module[id]);
  return stats;
}

Pass AppendInPlacePass() {
  return DescribePass<AppendInPlaceStats>(
      {.name = "append-in-place",
       .summary = "lets `++` grow its left operand",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      AppendInPlace,
      {{"strings", &AppendInPlaceStats::strings}, {"arrays", &AppendInPlaceStats::arrays}});
}

}  // namespace reclaim
