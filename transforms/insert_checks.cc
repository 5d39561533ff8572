#include "reclaim/transforms/insert_checks.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/internal/slot_uses.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/transforms/internal/check_any.h"

namespace reclaim {
namespace {

int64_t CheckFunction(Module& module, FuncId id, const SlotUses& slots) {
  Function& fn = module[id];
  Builder build(module, fn);
  // Made ahead, since a use may stand in an earlier block than its slot.
  IdMap<ValueId, ValueId> flags(fn.num_values());
  for (ValueId value : fn.values()) {
    if (slots.Of(id, value) == SlotUses::Kind::kLocal)
      flags[value] = fn.AddValue({.type = module.PointerTo(kBoolType)});
  }
  int64_t checks = 0;
  for (BlockId block : fn.blocks()) {
    for (InstId inst_id : build.Reopen(block)) {
      const Inst& inst = fn[inst_id];
      build.location = inst.location;
      if (inst.op == Opcode::kSlot && flags[inst.result()].valid()) {
        fn.Append(
            block,
            {.op = Opcode::kSlot, .location = inst.location, .results = {flags[inst.result()]}});
        build.Store(flags[inst.result()], build.Bool(false));
      } else if (inst.op == Opcode::kLoad || inst.op == Opcode::kStore ||
                 inst.op == Opcode::kFree) {
        const ValueId pointer = inst.operands[0];
        ++checks;
        if (!flags[pointer].valid()) {
          build.Emit(inst.op == Opcode::kLoad    ? Opcode::kCheckLoad
                     : inst.op == Opcode::kStore ? Opcode::kCheckStore
                                                 : Opcode::kCheckFree,
                     {pointer});
        } else if (inst.op == Opcode::kStore) {
          build.Store(flags[pointer], build.Bool(true));
        } else {
          build.Require(build.Load(flags[pointer]),
                        absl::StrCat(module.Describe(fn, pointer), " is read before it is set"));
        }
      }
      build.Keep(inst_id);
    }
  }
  return checks;
}

}  // namespace

absl::StatusOr<InsertChecksStats> InsertChecks(Module& module) {
  InsertChecksStats stats;
  if (module.target.checked) return stats;
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, InsertChecksPass()));
  module.target.checked = true;
  const SlotUses slots(module);
  for (FuncId id : module.functions()) stats.checks += CheckFunction(module, id, slots);
  // A runtime that fixes the layouts looks into every `any`.
  if (!module.target.fixed_layouts) stats.checks += CheckAny(module);
  return stats;
}

Pass InsertChecksPass() {
  return DescribePass<InsertChecksStats>({.name = "insert-checks",
                                          .summary = "makes bad memory accesses trap",
                                          .first_stage = Stage::kOpen,
                                          .last_stage = Stage::kOpen},
                                         InsertChecks, {{"checks", &InsertChecksStats::checks}});
}

}  // namespace reclaim
