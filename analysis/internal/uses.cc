#include "reclaim/analysis/internal/uses.h"

namespace reclaim {

IdMap<ValueId, uint32_t> CountUses(const Function& function) {
  IdMap<ValueId, uint32_t> uses(function.num_values());
  function.ForEachInst(
      [&](const Inst& inst) { ForEachUse(inst, [&](ValueId use) { ++uses[use]; }); });
  return uses;
}

IdMap<InstId, uint32_t> PositionsInBlocks(const Function& function) {
  IdMap<InstId, uint32_t> positions(function.num_insts());
  for (BlockId block : function.blocks()) {
    uint32_t position = 0;
    for (InstId id : function[block].insts) positions[id] = position++;
  }
  return positions;
}

}  // namespace reclaim
