#include "reclaim/analysis/internal/holdings.h"

#include <utility>

namespace reclaim {
namespace {

bool HasDestructor(const Module& module, TypeId type) {
  return module.Is(type, TypeKind::kOpaque) && module[module[type].opaque()].destructor.valid();
}

}  // namespace

Digraph Holdings(const Module& module) {
  std::vector<Arc> arcs;
  for (TypeId id : module.types()) {
    if (module[id].element.valid()) arcs.push_back({id.index, module[id].element.index});
  }
  for (CtorId id : module.ctors()) {
    for (const Field& field : module[id].fields)
      arcs.push_back({module[id].type.index, field.type.index});
  }
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    fn.ForEachInst([&](const Inst& inst) {
      if (inst.op != Opcode::kClosure && inst.op != Opcode::kBox && inst.op != Opcode::kConstruct)
        return;
      for (ValueId operand : inst.operands)
        arcs.push_back({fn.TypeOf(inst.result()).index, fn.TypeOf(operand).index});
    });
  }
  return {module.num_types(), arcs};
}

std::vector<bool> MayHold(const Module& module, absl::FunctionRef<bool(TypeId)> chosen) {
  std::vector<uint32_t> roots;
  for (TypeId id : module.types()) {
    if (chosen(id)) roots.push_back(id.index);
  }
  return ReachableFrom(Holdings(module).Reversed(), std::move(roots));
}

std::vector<bool> MindsLateRelease(const Module& module) {
  std::vector<bool> updated(module.num_types());
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    for (ValueId param : fn.params()) {
      if (fn[param].convention.updated) updated[fn.TypeOf(param).index] = true;
    }
  }
  return MayHold(module, [&](TypeId id) {
    return updated[id.index] || module.Is(id, TypeKind::kArray) || HasDestructor(module, id) ||
           (id == kAnyType && module.target.fixed_layouts);
  });
}

DestructorHolders::DestructorHolders(const Module& module) {
  bool any = false;
  for (OpaqueId id : module.opaques()) any |= module[id].destructor.valid();
  if (any) holds_ = MayHold(module, [&](TypeId type) { return HasDestructor(module, type); });
}

bool DestructorHolders::OccurIn(const Function& function) const {
  if (empty()) return false;
  for (ValueId value : function.values()) {
    if (Has(function.TypeOf(value))) return true;
  }
  return false;
}

}  // namespace reclaim
