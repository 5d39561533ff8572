#ifndef RECLAIM_ANALYSIS_INTERNAL_UPDATE_HAZARDS_H_
#define RECLAIM_ANALYSIS_INTERNAL_UPDATE_HAZARDS_H_

#include <cstdint>
#include <vector>

#include "reclaim/analysis/internal/counted_loops.h"
#include "reclaim/base/disjoint_sets.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// By function: whether a call may update an array or a string that it has not made itself.
IdMap<FuncId, bool> FindUpdaters(const Module& module);

// Where keeping a reference alive for longer could turn an update in place into a copy.
//
// Costs: near linear to build, and logarithmic for each question.
class UpdateHazards {
 public:
  UpdateHazards(const Module& module, const Function& function, const CountedLoops& loops,
                const IdMap<FuncId, bool>& updaters);

  // Every path from one instruction to a later one stays between their positions, or in a loop
  // around the later.
  uint32_t Position(InstId inst) const { return positions_[inst]; }
  // An instruction between the positions that may update `value`, or a part of it; or null.
  const Inst* Between(ValueId value, uint32_t from, uint32_t to);

 private:
  struct Hazard {
    uint32_t kin, position;
    // Of the first `blank` that it may update, or 0 if it may update anything else.
    uint32_t made_at;
    const Inst* inst;
  };

  const Function& fn_;
  IdMap<InstId, uint32_t> positions_;
  // Values that may share memory. The last element stands for mutable memory and globals.
  DisjointSets kin_;
  std::vector<Hazard> hazards_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_UPDATE_HAZARDS_H_
