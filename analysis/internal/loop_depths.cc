#include "reclaim/analysis/internal/loop_depths.h"

#include "reclaim/analysis/function_analyses.h"

namespace reclaim {

IdMap<FuncId, IdMap<BlockId, uint32_t>> LoopDepths(const Module& module, const CallGraph& calls) {
  IdMap<FuncId, IdMap<BlockId, uint32_t>> depths(module.num_functions());
  std::vector<uint32_t> round_component(calls.components().size());
  const std::vector<FuncId> order = calls.BottomUp();
  for (size_t i = order.size(); i-- > 0;) {
    const FuncId id = order[i];
    const Function& fn = module[id];
    if (fn.is_foreign()) continue;
    FunctionAnalyses analyses(fn);
    const uint32_t outside =
        round_component[calls.components().Of(id.index)] + (calls.IsRecursive(id) ? 1 : 0);
    for (BlockId block : fn.blocks())
      depths[id].Grow(block) = outside + analyses.loops().Depth(block.index);
    fn.ForEachInst([&](const Inst& inst) {
      if (!IsCall(inst.op) || calls.InSameComponent(id, inst.function())) return;
      uint32_t& depth = round_component[calls.components().Of(inst.function().index)];
      depth = std::max(depth, depths[id][inst.block]);
    });
  }
  return depths;
}

}  // namespace reclaim
