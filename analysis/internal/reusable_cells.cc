#include "reclaim/analysis/internal/reusable_cells.h"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <utility>

#include "reclaim/base/scoped_table.h"
#include "reclaim/ir/cases.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

// Calls `visit(value, ctor, block)` for what each block learns on entry from a `match`.
template <typename Visit>
void ForEachArm(const Module& module, const Function& fn, FunctionAnalyses& analyses,
                const Inst& inst, Visit visit) {
  for (size_t i = 0; inst.op == Opcode::kMatch && i < inst.edges.size(); ++i) {
    const std::optional<uint64_t> ctor = KeyOnEdge(module, fn, inst, i);
    if (ctor && analyses.flow().predecessors()[inst.edges[i].target.index].size() == 1)
      visit(inst.operands[0], CtorId(*ctor), inst.edges[i].target);
  }
}

// Calls `visit` with each cell and the first of the instructions that `makes` one in its place.
void ForEachReuse(const Module& module, const Function& function, FunctionAnalyses& analyses,
                  const Layouts& layouts, Remarks* remarks,
                  absl::FunctionRef<CtorId(const Inst&)> makes,
                  absl::FunctionRef<void(ValueId, InstId)> visit) {
  // Every read would otherwise try every constructor below it.
  constexpr size_t kMaxCandidates = 16;
  const Dominance& dominance = analyses.dominance();
  // By size, in the order of the dominator tree.
  std::map<uint32_t, std::vector<InstId>> made;
  for (uint32_t node : dominance.preorder()) {
    for (InstId id : function[BlockId(node)].insts) {
      if (const CtorId ctor = makes(function[id]); ctor.valid())
        made[layouts.Of(ctor).size].push_back(id);
    }
  }
  if (made.empty()) return;
  const Liveness liveness = analyses.ComputeLiveness();
  const auto consider = [&](ValueId value, CtorId ctor, BlockId from) {
    const auto same_size =
        module[ctor].fields.empty() ? made.end() : made.find(layouts.Of(ctor).size);
    if (same_size == made.end()) return;
    auto next = std::ranges::lower_bound(
        same_size->second, dominance.PreorderNumber(from.index), {},
        [&](InstId id) { return dominance.PreorderNumber(function[id].block.index); });
    for (size_t i = 0; next != same_size->second.end() &&
                       dominance.Dominates(from.index, function[*next].block.index);
         ++i, ++next) {
      if (i == kMaxCandidates)
        return SayLimit(remarks, function.LocationOf(value), "this outlives ", kMaxCandidates,
                        " new cells of its size, and is not considered for later ones");
      if (liveness.IsLiveOut(function[*next].block.index, value.index) ||
          std::ranges::count(function[*next].operands, value) > 0)
        continue;
      return visit(value, *next);
    }
  };
  IdMap<ValueId, BlockId> last_read_in(function.num_values());
  function.ForEachInst([&](const Inst& inst) {
    if (inst.op == Opcode::kField &&
        std::exchange(last_read_in[inst.operands[0]], inst.block) != inst.block)
      consider(inst.operands[0], inst.ctor(), inst.block);
    ForEachArm(module, function, analyses, inst, consider);
  });
}

CtorId NewCell(const Inst& inst) {
  return inst.op == Opcode::kConstruct && inst.flags == 0 && !inst.operands.empty() ? inst.ctor()
                                                                                    : CtorId();
}

}  // namespace

std::vector<ValueId> FindReusableCells(const Module& module, const Function& function,
                                       FunctionAnalyses& analyses, const Layouts& layouts,
                                       Remarks* remarks) {
  std::vector<ValueId> reusable;
  ForEachReuse(module, function, analyses, layouts, remarks, NewCell,
               [&](ValueId cell, InstId) { reusable.push_back(cell); });
  return reusable;
}

std::vector<InstId> FindCallsThatCouldReuse(const Module& module, const Function& function,
                                            FunctionAnalyses& analyses, const Layouts& layouts,
                                            const IdMap<FuncId, CtorId>& built) {
  std::vector<InstId> calls;
  ForEachReuse(
      module, function, analyses, layouts, nullptr,
      [&](const Inst& inst) { return IsCall(inst.op) ? built[inst.function()] : NewCell(inst); },
      [&](ValueId cell, InstId maker) {
        if (IsCall(function[maker].op) && function[cell].inst != maker) calls.push_back(maker);
      });
  return calls;
}

IdMap<InstId, CtorId> FindReleasedConstructors(const Module& module, const Function& function,
                                               FunctionAnalyses& analyses) {
  IdMap<InstId, CtorId> released(function.num_insts());
  ScopedTable<CtorId> known(analyses.dominance(), function.num_values());
  IdMap<BlockId, std::pair<ValueId, CtorId>> learned(function.num_blocks());
  // Fields that were read before their object was taken apart.
  std::map<std::pair<ValueId, uint64_t>, ValueId> read;
  // And what was borrowed from a box before it was moved out.
  std::map<ValueId, ValueId> unboxed;
  for (uint32_t node : analyses.dominance().preorder()) {
    known.Enter(node);
    if (const auto [value, ctor] = learned[BlockId(node)]; value.valid())
      known.Set(value.index, ctor);
    for (InstId id : function[BlockId(node)].insts) {
      const Inst& inst = function[id];
      if (inst.op == Opcode::kField) known.Set(inst.operands[0].index, inst.ctor());
      if (inst.op == Opcode::kField)
        read[{AsField(inst).object, AsField(inst).position}] = inst.result();
      if (inst.op == Opcode::kRetain) known.Set(inst.result().index, known[inst.operands[0].index]);
      if (inst.op == Opcode::kUnbox && inst.has(kMoving) && unboxed.contains(inst.operands[0]))
        known.Set(inst.result().index, known[unboxed[inst.operands[0]].index]);
      if (inst.op == Opcode::kUnbox) unboxed[inst.operands[0]] = inst.result();
      if (inst.op == Opcode::kRelease) released[id] = known[inst.operands[0].index];
      if (inst.op == Opcode::kTake) {
        AsTake(inst).ForEachField([&](uint32_t position, ValueId field) {
          const auto earlier = read.find({inst.operands[0], position});
          if (earlier != read.end()) known.Set(field.index, known[earlier->second.index]);
        });
      }
      ForEachArm(module, function, analyses, inst,
                 [&](ValueId value, CtorId ctor, BlockId arm) { learned[arm] = {value, ctor}; });
    }
  }
  return released;
}

}  // namespace reclaim
