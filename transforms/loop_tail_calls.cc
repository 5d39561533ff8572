#include "reclaim/transforms/loop_tail_calls.h"

#include <utility>

#include "reclaim/analysis/redundant_params.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"

namespace reclaim {
absl::StatusOr<LoopTailCallsStats> LoopTailCalls(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, "loop-tail-calls", Stage::kClosed, Stage::kClosed));
  LoopTailCallsStats stats;
  for (FuncId id : module.functions()) {
    Function& fn = module[id];
    std::vector<Inst*> calls;
    fn.ForEachInst([&](Inst& inst) {
      if (inst.op == Opcode::kTailCall && inst.function() == id) calls.push_back(&inst);
    });
    if (calls.empty()) continue;
    const BlockId header = SplitEntry(fn, module.Intern("again"));
    for (Inst* call : calls) {
      *call = {.op = Opcode::kJump,
               .edges = {{header, std::move(call->operands)}},
               .location = call->location,
               .block = call->block};
    }
    RemoveUnreachableBlocks(fn);
    ReplaceBlockParams(fn, FindRedundantParams(fn));
    stats.calls_looped += std::ssize(calls);
  }
  return stats;
}

}  // namespace reclaim
