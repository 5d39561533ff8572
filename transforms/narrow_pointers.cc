#include "reclaim/transforms/narrow_pointers.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/cases.h"
#include "reclaim/ir/edit.h"

namespace reclaim {
namespace {

std::vector<TypeId> FindNarrowTypes(const Module& module) {
  const Digraph holders = Holdings(module).Reversed();
  IdMap<TypeId, bool> is_made(module.num_types()), is_wide(module.num_types());
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    for (ValueId param : fn.params()) is_wide[fn.TypeOf(param)] |= fn.is_foreign();
    fn.ForEachInst([&](const Inst& inst) {
      using enum Opcode;
      if (inst.op == kSlot || inst.op == kAlloc) is_made[fn.TypeOf(inst.result())] = true;
      if ((inst.op == kAlloc && KeyOfValue(fn, inst.operands[0]) != 1) ||
          (inst.op == kPtrAdd && KeyOfValue(fn, inst.operands[1]) != 0))
        is_wide[fn.TypeOf(inst.result())] = true;
      if (inst.op == kFree) is_wide[fn.TypeOf(inst.operands[0])] = true;
    });
  }
  std::vector<TypeId> narrow;
  for (TypeId type : module.types()) {
    if (is_made[type] && !is_wide[type] && !holders[type.index].empty()) narrow.push_back(type);
  }
  return narrow;
}

// The store that first uses a new cell, if that is in its block, makes it instead.
void Rewrite(Module& module, Function& fn, const IdMap<TypeId, CtorId>& cells) {
  Builder build(module, fn);
  Substitution same;
  IdMap<ValueId, InstId> unmade(fn.num_values());
  const auto make = [&](ValueId cell, ValueId content) {
    const InstId id = std::exchange(unmade[cell], {});
    fn[id].op = Opcode::kConstruct;
    fn[id].flags = 0;
    fn[id].set_ctor(cells[fn.TypeOf(cell)]);
    fn[id].operands = {content.valid() ? content
                                       : build.Undef(module[fn[id].ctor()].fields[0].type)};
    build.Keep(id);
  };
  const auto is_narrow = [&](ValueId value) { return cells[fn.TypeOf(value)].valid(); };
  for (uint32_t node : DepthFirstSearch(SuccessorGraph(fn), 0).preorder) {
    ValueList fresh;
    for (InstId id : build.Reopen(BlockId(node))) {
      Inst& inst = fn[id];
      same.Apply(inst);
      build.location = inst.location;
      if ((inst.op == Opcode::kSlot || inst.op == Opcode::kAlloc) && is_narrow(inst.result())) {
        unmade[fresh.emplace_back(inst.result())] = id;
        continue;
      }
      if (inst.op == Opcode::kPtrAdd && is_narrow(inst.result())) {
        same.Set(inst.result(), inst.operands[0]);
        continue;
      }
      const bool is_first_store = inst.op == Opcode::kStore && unmade[inst.operands[0]].valid();
      for (ValueId value : IsTerminator(inst.op)
                               ? absl::MakeSpan(fresh)
                               : absl::MakeSpan(inst.operands).subspan(is_first_store ? 1 : 0)) {
        if (unmade[value].valid()) make(value, {});
      }
      if (is_first_store) {
        make(inst.operands[0], inst.operands[1]);
        continue;
      }
      if ((inst.op == Opcode::kLoad || inst.op == Opcode::kStore) && is_narrow(inst.operands[0])) {
        inst.op = inst.op == Opcode::kLoad ? Opcode::kGet : Opcode::kSet;
        inst.set_ctor(cells[fn.TypeOf(inst.operands[0])]);
      }
      build.Keep(id);
    }
  }
}

}  // namespace

absl::StatusOr<NarrowPointersStats> NarrowPointers(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, NarrowPointersPass()));
  if (module.target.checked || !HasType(module, TypeKind::kPointer)) return NarrowPointersStats();
  RemoveUnreachableCode(module);
  const std::vector<TypeId> types = FindNarrowTypes(module);
  if (types.empty()) return NarrowPointersStats();
  IdMap<TypeId, CtorId> cells(module.num_types());
  for (TypeId type : types) {
    const TypeId content = module[type].element;
    const NameId name = module.Intern(absl::StrCat("ref #", module.num_ctors()));
    module.RedefineAsData(type, name, {});
    cells[type] = module.AddConstructor(type, {.name = name,
                                               .fields = {{.type = content, .is_mutable = true}},
                                               .written_as = module.Intern("block")});
  }
  for (FuncId id : module.functions()) {
    if (!module[id].is_foreign()) Rewrite(module, module[id], cells);
  }
  return NarrowPointersStats{std::ssize(types)};
}

Pass NarrowPointersPass() {
  return DescribePass<NarrowPointersStats>(
      {.name = "narrow-pointers",
       .summary = "turns pointers to one cell into objects with a mutable field",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      NarrowPointers, {{"types_narrowed", &NarrowPointersStats::types_narrowed}});
}

}  // namespace reclaim
