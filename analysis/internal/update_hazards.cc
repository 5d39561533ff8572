#include "reclaim/analysis/internal/update_hazards.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/functional/function_ref.h"
#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/internal/flat_records.h"
#include "reclaim/analysis/internal/local_flow.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/sites.h"

namespace reclaim {
namespace {

ValueId Updated(const Module& module, const Inst& inst) {
  return inst.op == Opcode::kConcat ? inst.operands[0] : UpdatedOperand(module, inst);
}

// For each value: the least position of a `blank` that it comes from through updates and edges, or
// 0 if it may come from elsewhere.
IdMap<ValueId, uint32_t> FindOrigins(const Function& fn,
                                     absl::FunctionRef<uint32_t(InstId)> position) {
  std::vector<Arc> arcs = JumpArcs(fn);
  std::vector<std::pair<uint32_t, ValueId>> makers;
  for (ValueId param : fn.params()) makers.emplace_back(0, param);
  fn.ForEachInst([&](const Inst& inst) {
    if (HasTrait(inst.op, kIsUpdate))
      return arcs.push_back({inst.operands[0].index, inst.result().index});
    for (ValueId result : inst.results)
      makers.emplace_back(inst.op == Opcode::kBlank ? position(fn[result].inst) : 0, result);
  });
  std::ranges::sort(makers);
  const Digraph flows(fn.num_values(), arcs);
  IdMap<ValueId, uint32_t> origins(fn.num_values());
  std::vector<bool> is_reached(fn.num_values());
  std::vector<uint32_t> work;
  for (const auto& [origin, value] : makers) {
    for (work = {value.index}; !work.empty();) {
      const uint32_t next = work.back();
      work.pop_back();
      if (is_reached[next]) continue;
      is_reached[next] = true;
      origins[ValueId(next)] = origin;
      work.insert(work.end(), flows[next].begin(), flows[next].end());
    }
  }
  return origins;
}

}  // namespace

IdMap<FuncId, bool> FindUpdaters(const Module& module) {
  std::vector<uint32_t> direct;
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    const IdMap<ValueId, uint32_t> origins = FindOrigins(fn, [](InstId) { return 1; });
    bool updates = fn.calls_back;
    fn.ForEachInst([&](const Inst& inst) {
      updates |= IsApply(inst.op) ||
                 (Updated(module, inst).valid() && origins[Updated(module, inst)] == 0);
    });
    if (updates) direct.push_back(id.index);
  }
  const std::vector<bool> reached = ReachableFrom(CallGraph(module).callees().Reversed(), direct);
  IdMap<FuncId, bool> updaters(module.num_functions());
  for (FuncId id : module.functions()) updaters[id] = reached[id.index];
  return updaters;
}

UpdateHazards::UpdateHazards(const Module& module, const Function& function,
                             const CountedLoops& loops, const IdMap<FuncId, bool>& updaters)
    : fn_(function), positions_(function.num_insts()), kin_(function.num_values() + 1) {
  const uint32_t memory = function.num_values();
  uint32_t next = 0;
  for (BlockId block : loops.order()) {
    for (InstId id : function[block].insts) positions_[id] = ++next;
  }
  const auto holds = [&](ValueId value) {
    return module.IsReference(function.TypeOf(value)) &&
           !IsFlatRecord(module, function.TypeOf(value));
  };
  for (const auto [argument, param] : JumpArcs(function)) {
    if (holds(ValueId(param))) kin_.MergeInto(argument, param);
  }
  const IdMap<ValueId, uint32_t> origins =
      FindOrigins(function, [&](InstId id) { return positions_[id]; });
  for (BlockId block : loops.order()) {
    for (InstId id : function[block].insts) {
      const Inst& inst = function[id];
      const bool runs_code = IsCall(inst.op) || IsApply(inst.op);
      uint32_t first =
          runs_code || Info(inst.op).family == Family::kMemory || inst.op == Opcode::kGlobal
              ? memory
              : kNoNode;
      // A `paste` copies its source, which shares only if its elements do.
      const bool copies_scalars =
          inst.op == Opcode::kPaste && IsScalar(module[function.TypeOf(inst.result())].element);
      for (const ValueList& list :
           {copies_scalars ? ValueList{inst.operands[0]} : inst.operands, inst.results}) {
        for (ValueId value : list) {
          if (holds(value))
            kin_.MergeInto(value.index, first = first == kNoNode ? value.index : first);
        }
      }
      if (const ValueId updated = Updated(module, inst); updated.valid()) {
        hazards_.push_back({updated.index, positions_[id], origins[updated], &inst});
      } else if (IsApply(inst.op) || (runs_code && updaters[inst.function()])) {
        hazards_.push_back({memory, positions_[id], 0, &inst});
      }
    }
  }
  for (Hazard& hazard : hazards_) hazard.kin = kin_.Find(hazard.kin);
  std::ranges::stable_sort(hazards_, {}, &Hazard::kin);
}

const Inst* UpdateHazards::Between(ValueId value, uint32_t from, uint32_t to) {
  // After so many harmless ones, the next counts.
  constexpr int kMaxLooks = 64;
  const uint32_t kin = kin_.Find(value.index);
  // What is made after the value is no part of it.
  const uint32_t born = fn_[value].inst.valid() ? positions_[fn_[value].inst] + 1
                                                : positions_[fn_[fn_[value].block].insts[0]];
  auto next = std::ranges::lower_bound(
      hazards_, std::pair(kin, from), {},
      [](const Hazard& hazard) { return std::pair(hazard.kin, hazard.position); });
  for (int looks = 0; next != hazards_.end() && next->kin == kin && next->position <= to; ++next) {
    if (next->made_at < born || ++looks > kMaxLooks) return next->inst;
  }
  return nullptr;
}

}  // namespace reclaim
