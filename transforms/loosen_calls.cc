#include "reclaim/transforms/loosen_calls.h"

#include "reclaim/analysis/internal/updates.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/transforms/hand_back.h"
#include "reclaim/transforms/pass_fields.h"

namespace reclaim {

absl::StatusOr<LoosenCallsStats> LoosenCalls(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, LoosenCallsPass()));
  if (!UpdatesAnything(module)) return LoosenCallsStats();
  RemoveUnreachableCode(module);
  IdMap<FuncId, IdMap<InstId, ValueList>> written(module.num_functions());
  {
    const Updates updates(module);
    for (FuncId id : module.functions()) written[id] = updates.In(id);
  }
  // Handing back adds no instruction, so `written` stays true.
  const int64_t handed_back = HandBack(module, written);
  return LoosenCallsStats{PassFields(module, written), handed_back};
}

Pass LoosenCallsPass() {
  return DescribePass<LoosenCallsStats>(
      {.name = "loosen-calls",
       .summary = "passes fields, and hands arguments back, so that callers keep no old value",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      LoosenCalls,
      {{"records_passed_as_fields", &LoosenCallsStats::records_passed_as_fields},
       {"arguments_handed_back", &LoosenCallsStats::arguments_handed_back}});
}

}  // namespace reclaim
