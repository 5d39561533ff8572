#include "reclaim/transforms/strip_frees.h"

#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"

namespace reclaim {
absl::StatusOr<StripFreesStats> StripFrees(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, StripFreesPass()));
  StripFreesStats stats;
  for (FuncId id : module.functions()) {
    stats.frees_removed +=
        RemoveInstructions(module[id], [](const Inst& inst) { return inst.op == Opcode::kFree; });
  }
  return stats;
}

Pass StripFreesPass() {
  return DescribePass<StripFreesStats>({.name = "strip-frees",
                                        .summary = "drops the program's own frees",
                                        .first_stage = Stage::kOpen,
                                        .last_stage = Stage::kClosed},
                                       StripFrees,
                                       {{"frees_removed", &StripFreesStats::frees_removed}});
}

}  // namespace reclaim
