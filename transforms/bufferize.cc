#include "reclaim/transforms/bufferize.h"

#include "reclaim/analysis/tail_groups.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/transforms/bufferize_arrays.h"

namespace reclaim {
absl::StatusOr<BufferizeStats> Bufferize(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, "bufferize", Stage::kClosed, Stage::kClosed));
  RemoveUnreachableCode(module);
  const TailGroups tails(module);
  BufferizeStats stats;
  for (FuncId id : module.functions()) {
    Function& fn = module[id];
    Builder build(module, fn);
    for (BlockId block : fn.blocks()) {
      if (fn[block].insts.empty()) continue;
      for (InstId inst_id : build.Reopen(block)) {
        Inst& inst = fn[inst_id];
        if (inst.op == Opcode::kSlot) {
          build.location = inst.location;
          inst.op = Opcode::kAlloc;
          inst.flags = kImplicit;
          inst.operands = {build.Int(1)};
          ++stats.slots_allocated;
        }
        build.Keep(inst_id);
      }
      if (IsTail(fn.Terminator(block).op) && !tails.IsOnCycle(id, fn.Terminator(block))) {
        DemoteTailCall(fn, block);
        ++stats.tail_calls_demoted;
      }
    }
  }
  BufferizeArrays(module, stats, remarks);
  module.stage = Stage::kBuffered;
  return stats;
}

}  // namespace reclaim
