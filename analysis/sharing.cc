#include "reclaim/analysis/sharing.h"

#include "reclaim/base/digraph.h"
#include "reclaim/ir/ownership.h"

namespace reclaim {
namespace {

bool Shares(const Module& module, const Inst& inst, size_t position) {
  if (!IsCall(inst.op)) return inst.op == Opcode::kRetain;
  const Function& callee = module[inst.function()];
  const Convention& how = callee[callee.params()[position]].convention;
  return how.borrowed && !how.scoped;
}

}  // namespace

Sharing::Sharing(const Module& module, const Function& function) {
  std::vector<Arc> same_object;
  std::vector<ValueId> shared;
  const auto share = [&](ValueId value, Location location) {
    if (module[function.TypeOf(value)].is_static || MayBeShared(value)) return;
    where_.Grow(shared.emplace_back(value)) = location;
  };
  function.ForEachInst([&](const Inst& inst) {
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      if (Shares(module, inst, i)) share(inst.operands[i], inst.location);
    }
    for (size_t i = 0; i < inst.results.size() && inst.op != Opcode::kField; ++i) {
      if (const ValueId owner = ProvenanceOf(module, inst, i).owner; owner.valid())
        same_object.push_back({inst.results[i].index, owner.index});
    }
    for (const Edge& edge : inst.edges) {
      for (size_t i = 0; i < edge.args.size(); ++i) {
        const ValueId param = function[edge.target].params[i];
        if (function[param].convention.borrowed)
          same_object.push_back({param.index, edge.args[i].index});
      }
    }
  });
  if (shared.empty() || same_object.empty()) return;
  const Digraph sources(function.num_values(), same_object);
  while (!shared.empty()) {
    const ValueId value = shared.back();
    shared.pop_back();
    for (uint32_t source : sources[value.index]) share(ValueId(source), Where(value));
  }
}

std::map<TypeId, Note> SharedTypes(const Module& module) {
  std::map<TypeId, Note> shared;
  std::vector<TypeId> work;
  const auto share = [&](TypeId type, Location location, const char* why) {
    if (type.valid() && module.Is(type, TypeKind::kData) && !shared.contains(type))
      shared[work.emplace_back(type)] = {location, why};
  };

  for (GlobalId id : module.globals())
    share(module[id].type, module[id].location, "a global holds it");
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    if (fn.linkage != Linkage::kInternal) {
      for (ValueId param : fn.params()) share(fn.TypeOf(param), fn.location, "C can see it");
      for (const Result& result : fn.results) share(result.type, fn.location, "C can see it");
    }
    fn.ForEachInst([&](const Inst& inst) {
      if (inst.op == Opcode::kConstruct &&
          (inst.has(kConstant | kOnStack) || fn.TypeOf(inst.result()) == kAnyType)) {
        share(module[inst.ctor()].type, inst.location, "this cell is not an ordinary one");
      }
      if (inst.op == Opcode::kStore || inst.op == Opcode::kWrite)
        share(fn.TypeOf(inst.operands.back()), inst.location, "it is stored in memory");
      if (inst.op == Opcode::kLoad || inst.op == Opcode::kIndex)
        share(fn.TypeOf(inst.result()), inst.location, "it is read from memory");
      if (inst.op != Opcode::kRetain && inst.op != Opcode::kClosure && inst.op != Opcode::kBox)
        return;
      for (ValueId operand : inst.operands)
        share(fn.TypeOf(operand), inst.location,
              inst.op == Opcode::kRetain ? "it is retained"
                                         : "something that may be shared holds it");
    });
  }
  while (!work.empty()) {
    const DataType& holder = module.DataOf(work.back());
    work.pop_back();
    for (CtorId ctor : holder.ctors) {
      for (const Field& field : module[ctor].fields)
        share(field.type, holder.location, "something that may be shared holds it");
    }
  }
  return shared;
}

}  // namespace reclaim
