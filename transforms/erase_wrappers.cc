#include "reclaim/transforms/erase_wrappers.h"

#include <algorithm>
#include <vector>

#include "reclaim/analysis/components.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/sites.h"

namespace reclaim {
namespace {

// For each type that only wraps another, that other.
IdMap<TypeId, TypeId> FindWrappers(const Module& module) {
  IdMap<TypeId, TypeId> content(module.num_types());
  for (CtorId id : module.ctors()) {
    const Constructor& ctor = module[id];
    if (module.DataOf(ctor.type).ctors.size() == 1 && ctor.fields.size() == 1 &&
        !ctor.fields[0].is_mutable)
      content[ctor.type] = ctor.fields[0].type;
  }
  IdMap<TypeId, bool> is_made(module.num_types());
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    if (fn.linkage != Linkage::kInternal) {
      for (ValueId param : fn.params()) content[fn.TypeOf(param)] = {};
      for (const Result& result : fn.results) content[result.type] = {};
    }
    fn.ForEachInst([&](const Inst& inst) {
      using enum Opcode;
      if (inst.op == kBox) content[fn.TypeOf(inst.operands[0])] = {};
      if (inst.op == kUnbox) content[fn.TypeOf(inst.result())] = {};
      // A constant's fields must be constants.
      for (size_t i = 0; inst.op == kConstruct && inst.flags != 0 && i < inst.operands.size(); ++i)
        content[fn.TypeOf(inst.operands[i])] = {};
      // It is the reason that `explain` gives for a `var` in memory.
      if (inst.op == kConstruct && MakesClosure(module, inst) && inst.operands.size() == 1 &&
          module[fn.TypeOf(inst.operands[0])].kind == TypeKind::kPointer)
        content[module[inst.ctor()].type] = {};
      if (inst.op == kConstruct) is_made[module[inst.ctor()].type] = true;
      if ((inst.op == kConstruct && fn.TypeOf(inst.result()) == kAnyType) ||
          (inst.op == kField && fn.TypeOf(inst.operands[0]) == kAnyType) || inst.op == kExtend)
        content[module[inst.ctor()].type] = {};
      for (const Edge& edge : inst.edges) {
        if (inst.op == kMatch && edge.key != Edge::kElse && fn.TypeOf(inst.operands[0]) == kAnyType)
          content[module[CtorId(edge.key)].type] = {};
      }
    });
  }
  for (TypeId type : module.types()) {
    if (!is_made[type]) content[type] = {};
  }
  return content;
}

// What each type becomes.
IdMap<TypeId, TypeId> Substitute(Module& module, const IdMap<TypeId, TypeId>& content) {
  std::vector<Arc> parts;
  for (TypeId id : module.types()) {
    const Type& type = module[id];
    for (const TypeList& list : {type.params, type.results, TypeList{type.element, content[id]}}) {
      for (TypeId part : list) {
        if (part.valid()) parts.push_back({id.index, part.index});
      }
    }
  }
  const Digraph graph(module.num_types(), parts);
  const Components order(graph);
  IdMap<TypeId, TypeId> erased(module.num_types());
  IdMap<TypeId, int> depth(module.num_types());
  for (uint32_t component = 0; component < order.size(); ++component) {
    // Wrappers that hold themselves stay, and then only older types are parts.
    for (uint32_t member : order.Members(component)) erased[TypeId(member)] = TypeId(member);
    for (uint32_t member : order.Members(component)) {
      const TypeId id(member);
      if (content[id].valid()) {
        constexpr int kMaxInlinedDepth = 4;
        if (order.IsCyclic(member) || depth[content[id]] > kMaxInlinedDepth) continue;
        erased[id] = erased[content[id]];
        depth[id] = depth[content[id]];
        continue;
      }
      Type type = module[id];
      for (uint32_t part : graph[member]) depth[id] = std::max(depth[id], depth[TypeId(part)] + 1);
      if (type.element.valid()) type.element = erased[type.element];
      for (TypeList* list : {&type.params, &type.results}) {
        for (TypeId& part : *list) part = erased[part];
      }
      erased[id] = module.Intern(type);
    }
  }
  return erased;
}

void Rewrite(const Module& module, Function& fn, const IdMap<TypeId, TypeId>& erased) {
  const auto is_erased = [&](ValueId value) {
    return module.Is(fn.TypeOf(value), TypeKind::kData) &&
           erased[fn.TypeOf(value)] != fn.TypeOf(value);
  };
  Substitution same;
  RemoveInstructions(fn, [&](const Inst& inst) {
    if (inst.op == Opcode::kKeep) return !module.IsReference(erased[fn.TypeOf(inst.operands[0])]);
    const bool renames = (inst.op == Opcode::kConstruct && is_erased(inst.result())) ||
                         (inst.op == Opcode::kField && is_erased(inst.operands[0]));
    if (renames) same.Set(inst.result(), inst.operands[0]);
    return renames;
  });
  fn.ForEachInst([&](Inst& inst) {
    if (inst.op != Opcode::kMatch || !is_erased(inst.operands[0])) return;
    inst = {.op = Opcode::kJump,
            .edges = {{inst.edges[0].target, inst.edges[0].args}},
            .location = inst.location,
            .block = inst.block};
  });
  same.Apply(fn);
  for (ValueId value : fn.values()) {
    if (is_erased(value)) fn[value].convention = {};
    fn[value].type = erased[fn.TypeOf(value)];
  }
  for (Result& result : fn.results) result.type = erased[result.type];
}

}  // namespace

absl::StatusOr<EraseWrappersStats> EraseWrappers(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, EraseWrappersPass()));
  EraseWrappersStats stats;
  if (module.target.fixed_layouts || module.num_ctors() == 0) return stats;
  RemoveUnreachableCode(module);
  const IdMap<TypeId, TypeId> content = FindWrappers(module), erased = Substitute(module, content);
  for (TypeId type : IdRange<TypeId>(content.size()))
    stats.types_erased += content[type].valid() && erased[type] != type ? 1 : 0;
  if (stats.types_erased == 0) return stats;
  for (FuncId id : module.functions()) Rewrite(module, module[id], erased);
  for (CtorId id : module.ctors()) {
    for (size_t i = 0; i < module[id].fields.size(); ++i)
      module.SetFieldType(id, i, erased[module[id].fields[i].type]);
  }
  for (GlobalId id : module.globals()) module[id].type = erased[module[id].type];
  return stats;
}

Pass EraseWrappersPass() {
  return DescribePass<EraseWrappersStats>(
      {.name = "erase-wrappers",
       .summary = "replaces a type of one constructor and one field by that field's",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      EraseWrappers, {{"types_erased", &EraseWrappersStats::types_erased}});
}

}  // namespace reclaim
