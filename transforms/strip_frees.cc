#include "reclaim/transforms/strip_frees.h"

#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"

namespace reclaim {
absl::StatusOr<StripFreesStats> StripFrees(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, "strip-frees", Stage::kOpen, Stage::kClosed));
  StripFreesStats stats;
  for (FuncId id : module.functions()) {
    stats.frees_removed +=
        RemoveInstructions(module[id], [](const Inst& inst) { return inst.op == Opcode::kFree; });
  }
  return stats;
}

}  // namespace reclaim
