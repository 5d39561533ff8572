#include "reclaim/transforms/sink_allocations.h"

#include <vector>

#include "reclaim/analysis/code_order.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/parallel.h"

namespace reclaim {
namespace {

bool MaySink(const Inst& inst) {
  return (inst.op == Opcode::kBlank || inst.op == Opcode::kMakeUnique) && inst.flags == 0;
}

int64_t Sink(Module& module, Function& fn, Remarks* remarks) {
  FunctionAnalyses analyses(fn);
  CodeOrder order(fn, analyses);
  const Dominance& dominance = analyses.dominance();
  // The last place that comes before all uses.
  IdMap<ValueId, InstId> latest(fn.num_values());
  for (uint32_t node : dominance.preorder()) {
    for (InstId id : fn[BlockId(node)].insts) {
      ForEachUse(fn[id], [&](ValueId use) {
        if (!fn[use].inst.valid() || !MaySink(fn[fn[use].inst])) return;
        InstId& place = latest[use];
        if (!place.valid()) place = id;
        if (place != id && !order.Precedes(place, id))
          place = fn[BlockId(dominance.CommonDominator(fn[place].block.index, node))].insts.back();
      });
    }
  }
  IdMap<InstId, std::vector<InstId>> sunk_before(fn.num_insts());
  IdMap<InstId, bool> is_sunk(fn.num_insts());
  int64_t sunk = 0;
  for (BlockId block : fn.blocks()) {
    for (size_t i = 0; i + 1 < fn[block].insts.size(); ++i) {
      const InstId id = fn[block].insts[i];
      InstId place = MaySink(fn[id]) ? latest[fn[id].result()] : InstId();
      while (place.valid() && fn[place].block != block &&
             !order.InSameLoop(block, fn[place].block)) {
        place = order.Spend(1)
                    ? fn[BlockId(dominance.ImmediateDominator(fn[place].block.index))].insts.back()
                    : InstId();
      }
      if (!place.valid() || MaySink(fn[place])) continue;
      // It gains only by passing something that allocates or frees. `make_unique` must not pass
      // anything that could share its array.
      const std::optional<std::vector<InstId>> passed =
          order.Between(fn[block].insts[i + 1], place);
      bool gains = !passed && fn[id].op == Opcode::kBlank,
           may = fn[id].op == Opcode::kBlank || passed;
      for (InstId other : passed.value_or(std::vector<InstId>())) {
        gains |= MaySink(fn[other]) || fn[other].op == Opcode::kCall;
        const Family family = Info(fn[other].op).family;
        may &=
            fn[id].op == Opcode::kBlank || (family != Family::kMemory && family != Family::kObject);
      }
      if (!gains || !may) continue;
      sunk_before[place].push_back(id);
      is_sunk[id] = true;
      ++sunk;
    }
  }
  Builder build(module, fn);
  for (BlockId block : fn.blocks()) {
    for (InstId id : build.Reopen(block)) {
      for (InstId moved : sunk_before[id]) build.Keep(moved);
      if (!is_sunk[id]) build.Keep(id);
    }
  }
  order.RemarkOnLimits(remarks);
  return sunk;
}

absl::StatusOr<SinkAllocationsStats> RunWithRemarks(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, SinkAllocationsPass()));
  SinkAllocationsStats stats;
  const std::vector<FuncId> functions = FunctionsWith(module, Opcode::kBlit);
  if (functions.empty()) return stats;
  ForEachFunction(module, remarks, [&](FuncId id, Remarks* own) {
    if (!std::ranges::binary_search(functions, id)) return;
    RemoveUnreachableBlocks(module[id]);
    Tally(stats.allocations_sunk, Sink(module, module[id], own));
  });
  return stats;
}

}  // namespace

absl::StatusOr<SinkAllocationsStats> SinkAllocations(Module& module) {
  return RunWithRemarks(module, nullptr);
}

Pass SinkAllocationsPass() {
  return DescribePass<SinkAllocationsStats>(
      {.name = "sink-allocations",
       .summary = "moves array allocations down to their first use",
       .first_stage = Stage::kBuffered,
       .last_stage = Stage::kBuffered},
      RunWithRemarks, {{"allocations_sunk", &SinkAllocationsStats::allocations_sunk}});
}

}  // namespace reclaim
