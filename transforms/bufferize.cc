#include "reclaim/transforms/bufferize.h"

#include <set>

#include "reclaim/analysis/internal/tail_groups.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/transforms/bufferize_arrays.h"

namespace reclaim {
namespace {

int64_t AllocateSlots(Module& module, Function& fn) {
  Builder build(module, fn);
  int64_t allocated = 0;
  for (BlockId block : fn.blocks()) {
    for (InstId id : build.Reopen(block)) {
      if (Inst& inst = fn[id]; inst.op == Opcode::kSlot) {
        build.location = inst.location;
        inst.op = Opcode::kAlloc;
        inst.flags = kImplicit;
        inst.operands = {build.Int(1)};
        ++allocated;
      }
      build.Keep(id);
    }
  }
  return allocated;
}

void RemarkOnLargeGroups(const Module& module, const TailGroups& tails, Remarks* remarks) {
  const std::vector<bool> is_large = tails.FindLargeGroups();
  std::set<uint32_t> named;
  for (FuncId id : module.functions()) {
    if (!is_large[id.index] || !named.insert(tails.GroupOf(id)).second) continue;
    SayLimit(remarks, module[id].location, "this is on a cycle of tail calls with more than ",
             TailGroups::kMaxMerged, " functions, ", TailGroups::kMaxMergedParams,
             " parameters or ", TailGroups::kMaxMergedInstructions,
             " instructions, so each goes through a trampoline");
  }
}

}  // namespace

absl::StatusOr<BufferizeStats> Bufferize(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, BufferizePass()));
  RemoveUnreachableCode(module);
  const TailGroups tails(module);
  BufferizeStats stats;
  for (FuncId id : FunctionsWith(module, Opcode::kSlot))
    stats.slots_allocated += AllocateSlots(module, module[id]);
  for (FuncId id : module.functions()) {
    Function& fn = module[id];
    for (BlockId block : fn.blocks()) {
      if (!fn[block].insts.empty() && IsTail(fn.Terminator(block).op) &&
          !tails.IsOnCycle(id, fn.Terminator(block))) {
        DemoteTailCall(fn, block);
        ++stats.tail_calls_demoted;
      }
    }
  }
  if (remarks != nullptr) RemarkOnLargeGroups(module, tails, remarks);
  BufferizeArrays(module, stats, remarks);
  module.stage = Stage::kBuffered;
  return stats;
}

Pass BufferizePass() {
  return DescribePass<BufferizeStats>({.name = "bufferize",
                                       .summary = "makes all memory explicit",
                                       .required = true,
                                       .first_stage = Stage::kClosed,
                                       .last_stage = Stage::kClosed},
                                      Bufferize,
                                      {{"slots_allocated", &BufferizeStats::slots_allocated},
                                       {"tail_calls_demoted", &BufferizeStats::tail_calls_demoted},
                                       {"updates_in_place", &BufferizeStats::updates_in_place},
                                       {"updates_tested", &BufferizeStats::updates_tested}});
}

}  // namespace reclaim
