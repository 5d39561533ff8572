#include "reclaim/tools/fuzz/shrink.h"

#include <utility>
#include <vector>

#include "reclaim/base/digraph.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/verifier.h"

namespace reclaim {
namespace {

// Drops the top-level functions, with those nested in them, that nothing names.
void RemoveUnnamedFunctions(Module& module) {
  std::vector<Arc> names;
  std::vector<uint32_t> roots = {module.main.index};
  for (GlobalId id : module.globals()) roots.push_back(module[id].initializer.index);
  for (FuncId id : module.functions()) {
    module[id].ForEachInst([&](const Inst& inst) {
      if (Info(inst.op).immediate == Immediate::kFunction) names.push_back({id.index, inst.symbol});
    });
  }
  module.KeepFunctions(ReachableFrom(Digraph(module.num_functions(), names), std::move(roots)));
}

// Makes the `way`th attempt at doing without `id`. False if there are no more.
bool Cut(const Module& module, Function& fn, InstId id, size_t way) {
  Inst& inst = fn[id];
  if (IsTerminator(inst.op)) {
    if (inst.edges.size() < 2 || way >= inst.edges.size()) return false;
    inst = {.op = Opcode::kJump,
            .edges = {inst.edges[way]},
            .location = inst.location,
            .block = inst.block};
    return true;
  }
  if (way == 0) return std::erase(fn[inst.block].insts, id) > 0;
  if (inst.results.size() != 1 || (inst.operands.empty() && inst.op != Opcode::kCall) ||
      way > inst.operands.size() + 1)
    return false;
  if (way <= inst.operands.size()) {
    Substitution operand;
    operand.Set(inst.result(), inst.operands[way - 1]);
    operand.Apply(fn);
    return std::erase(fn[inst.block].insts, id) > 0;
  }
  const TypeId type = fn.TypeOf(inst.result());
  const bool is_data = module.Is(type, TypeKind::kData);
  inst = {.op = is_data ? Opcode::kConstruct : Opcode::kConst,
          .symbol = is_data ? module.DataOf(type).ctors[0].index : 0,
          .location = inst.location,
          .results = inst.results,
          .block = inst.block};
  return true;
}

}  // namespace

Module Shrink(Module module, absl::FunctionRef<bool(const Module&)> still_fails) {
  const auto accept = [&](Module& candidate) {
    RemoveUnreachableCode(candidate);
    if (!Verify(candidate).ok() || !still_fails(candidate)) return false;
    module = std::move(candidate);
    return true;
  };
  for (size_t size = 0; size != CountInstructions(module);) {
    size = CountInstructions(module);
    for (size_t function = module.num_functions(); function-- > 0;) {
      const FuncId id(function);
      // Last to first, so that users go before what they use.
      for (size_t i = function < module.num_functions() ? module[id].num_insts() : 0;
           i-- > 0 && function < module.num_functions();) {
        if (i >= module[id].num_insts()) continue;
        const BlockId block = module[id][InstId(i)].block;
        for (size_t way = 0; function < module.num_functions() &&
                             std::ranges::count(module[id][block].insts, InstId(i)) > 0;
             ++way) {
          Module candidate = module;
          if (!Cut(candidate, candidate[id], InstId(i), way) || accept(candidate)) break;
        }
      }
      Module candidate = module;
      RemoveUnnamedFunctions(candidate);
      if (candidate.num_functions() < module.num_functions()) accept(candidate);
    }
  }
  return module;
}

}  // namespace reclaim
