#include "reclaim/transforms/merge_reads.h"

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/parallel.h"
#include "reclaim/ir/sites.h"

namespace reclaim {
namespace {

// Each load would otherwise search its whole function.
constexpr int kMaxSteps = 1024;

class Merger {
 public:
  Merger(const Module& module, Function& function, const Effects& effects, bool merges_loads,
         Remarks* remarks)
      : module_(module),
        fn_(function),
        effects_(effects),
        merges_loads_(merges_loads),
        remarks_(remarks),
        analyses_(function),
        position_(function.num_insts()),
        merged_into_(function.num_values()) {
    for (BlockId block : fn_.blocks()) {
      uint32_t position = 0;
      for (InstId id : fn_[block].insts) position_[id] = position++;
    }
  }

  int64_t Run() && {
    for (uint32_t node : analyses_.dominance().preorder()) {
      for (InstId id : fn_[BlockId(node)].insts) Visit(id, fn_[id]);
    }
    int64_t merged = 0;
    for (BlockId block : fn_.blocks()) {
      merged += static_cast<int64_t>(
          std::erase_if(fn_[block].insts, [&](InstId id) { return IsMerged(fn_[id]); }));
    }
    return merged;
  }

 private:
  // Fields and addresses lie on the way from one read to the next.
  bool IsRead(const Inst& inst) const {
    using enum Opcode;
    if (inst.results.size() != 1 || IsScalar(fn_.TypeOf(inst.result()))) return false;
    if (inst.op == kGlobal) return module_.Is(fn_.TypeOf(inst.result()), TypeKind::kPointer);
    return ReadsCell(inst.op) ? merges_loads_
                              : inst.op == kIndex || inst.op == kField || inst.op == kPtrAdd;
  }

  void Visit(InstId id, Inst& inst) {
    ForEachUse(inst, [&](ValueId& use) {
      if (merged_into_[use].valid()) use = merged_into_[use];
    });
    if (!IsRead(inst)) return;
    std::vector<uint64_t> key = {static_cast<uint64_t>(inst.op), inst.symbol, inst.bits};
    for (ValueId operand : inst.operands) key.push_back(operand.index);
    InstId& earlier = latest_[std::move(key)];
    if (earlier.valid() &&
        analyses_.dominance().Dominates(fn_[earlier].block.index, inst.block.index) &&
        (!ReadsCell(inst.op) || IsUnwrittenBetween(earlier, id))) {
      merged_into_[inst.result()] = fn_[earlier].result();
    } else {
      earlier = id;
    }
  }

  bool IsMerged(const Inst& inst) const {
    return inst.results.size() == 1 && merged_into_[inst.result()].valid();
  }

  bool MayWrite(const Inst& inst, TypeId type) const {
    return WritesCell(inst.op) ? fn_.TypeOf(inst.operands[1]) == type
                               : (effects_.Of(fn_, inst) & kWritesMemory) != 0;
  }

  // Walks backwards. Every path comes to `first`, which dominates `second`.
  bool IsUnwrittenBetween(InstId first, InstId second) {
    const TypeId type = fn_.TypeOf(fn_[first].result());
    std::vector<InstId> work = {second};
    absl::flat_hash_set<uint32_t> seen;
    for (int steps = 0; !work.empty(); ++steps) {
      if (steps == kMaxSteps) {
        SayLimit(remarks_, fn_[second].location, "the same load is more than ", kMaxSteps,
                 " instructions away, so this one stays");
        return false;
      }
      const InstId id = work.back();
      work.pop_back();
      if (id == first) continue;
      const Inst& inst = fn_[id];
      if (!IsMerged(inst) && MayWrite(inst, type)) return false;
      if (position_[id] > 0) {
        work.push_back(fn_[inst.block].insts[position_[id] - 1]);
        continue;
      }
      for (uint32_t node : analyses_.flow().predecessors()[inst.block.index]) {
        if (seen.insert(node).second) work.push_back(fn_[BlockId(node)].insts.back());
      }
    }
    return true;
  }

  const Module& module_;
  Function& fn_;
  const Effects& effects_;
  const bool merges_loads_;
  Remarks* remarks_;
  FunctionAnalyses analyses_;
  IdMap<InstId, uint32_t> position_;
  IdMap<ValueId, ValueId> merged_into_;
  absl::flat_hash_map<std::vector<uint64_t>, InstId> latest_;
};

}  // namespace

absl::StatusOr<MergeReadsStats> MergeReads(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, MergeReadsPass()));
  MergeReadsStats stats;
  if (FunctionsWith(module, {Opcode::kLoad, Opcode::kGet, Opcode::kIndex}).empty()) return stats;
  RemoveUnreachableCode(module);
  const Effects effects(module);
  const bool merges_loads = !module.target.threads && !HasDestructors(module);
  ForEachFunction(module, remarks, [&](FuncId id, Remarks* own) {
    if (HasAny(module[id], {Opcode::kLoad, Opcode::kGet, Opcode::kIndex}))
      Tally(stats.reads_merged, Merger(module, module[id], effects, merges_loads, own).Run());
  });
  return stats;
}

Pass MergeReadsPass() {
  return DescribePass<MergeReadsStats>(
      {.name = "merge-reads",
       .summary = "reads an object only once from an element, a cell or a global",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      MergeReads, {{"reads_merged", &MergeReadsStats::reads_merged}});
}

}  // namespace reclaim
