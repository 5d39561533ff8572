#include "reclaim/transforms/loop_tail_calls.h"

#include <utility>

#include "reclaim/analysis/redundant_params.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/parallel.h"

namespace reclaim {
absl::StatusOr<LoopTailCallsStats> LoopTailCalls(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, LoopTailCallsPass()));
  LoopTailCallsStats stats;
  const NameId name = module.Intern("again");
  ForEachFunction(module, [&](FuncId id) {
    Function& fn = module[id];
    std::vector<Inst*> calls;
    fn.ForEachInst([&](Inst& inst) {
      if (inst.op == Opcode::kTailCall && inst.function() == id) calls.push_back(&inst);
    });
    if (calls.empty()) return;
    const BlockId header = SplitEntry(fn, name);
    for (Inst* call : calls) {
      *call = {.op = Opcode::kJump,
               .edges = {{header, std::move(call->operands)}},
               .location = call->location,
               .block = call->block};
    }
    RemoveUnreachableBlocks(fn);
    ReplaceBlockParams(fn, FindRedundantParams(fn));
    Tally(stats.calls_looped, std::ssize(calls));
  });
  return stats;
}

Pass LoopTailCallsPass() {
  return DescribePass<LoopTailCallsStats>(
      {.name = "loop-tail-calls",
       .summary = "turns tail calls of a function itself into loops",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      LoopTailCalls, {{"calls_looped", &LoopTailCallsStats::calls_looped}});
}

}  // namespace reclaim
