#include "reclaim/transforms/make_constants.h"

#include <algorithm>

#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/typing.h"

namespace reclaim {
absl::StatusOr<MakeConstantsStats> MakeConstants(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, MakeConstantsPass()));
  MakeConstantsStats stats;
  for (FuncId id : FunctionsWith(module, {Opcode::kConstruct, Opcode::kBox})) {
    Function& fn = module[id];
    for (uint32_t node : DepthFirstSearch(SuccessorGraph(fn), 0).preorder) {
      for (InstId inst_id : fn[BlockId(node)].insts) {
        Inst& inst = fn[inst_id];
        if (IsFreeBox(module, fn, inst) && IsConstant(fn, inst.operands[0])) inst.flags = kConstant;
        if (inst.op != Opcode::kConstruct || inst.flags != 0 || inst.operands.empty() ||
            module.HasIdentity(module[inst.ctor()].type))
          continue;
        if (!std::ranges::all_of(inst.operands,
                                 [&](ValueId field) { return IsConstant(fn, field); }))
          continue;
        inst.flags = kConstant;
        ++stats.constants;
        Say(remarks, Remark::Topic::kConstant, inst.location);
      }
    }
  }
  return stats;
}

Pass MakeConstantsPass() {
  return DescribePass<MakeConstantsStats>({.name = "make-constants",
                                           .summary = "makes static data of constant cells",
                                           .first_stage = Stage::kClosed,
                                           .last_stage = Stage::kClosed},
                                          MakeConstants,
                                          {{"constants", &MakeConstantsStats::constants}});
}

}  // namespace reclaim
