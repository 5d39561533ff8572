#ifndef RECLAIM_ANALYSIS_INTERNAL_FREQUENCIES_H_
#define RECLAIM_ANALYSIS_INTERNAL_FREQUENCIES_H_

#include "reclaim/analysis/call_graph.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// A guess at how often each block runs in one run of the program. A loop or a recursion makes
// `kRounds` rounds, and every branch is taken. What closures or C may call, and a recursion that
// branches or goes through several functions, count as two loops deep. So a guess below `kRounds`
// is also a bound.
//
// Costs: near linear.
class Frequencies {
 public:
  static constexpr double kRounds = 100;

  Frequencies(const Module& module, const CallGraph& calls);

  // The function must have a body.
  double Of(FuncId function, BlockId block = Function::kEntry) const {
    return of_[function][block].runs;
  }
  bool Repeats(FuncId function, BlockId block = Function::kEntry) const {
    return Of(function, block) >= kRounds;
  }

  // No guess: the most loops and recursions round the block on any chain of direct calls.
  uint32_t Depth(FuncId function, BlockId block) const { return of_[function][block].depth; }

 private:
  struct Place {
    double runs = 0;
    uint32_t depth = 0;
  };

  IdMap<FuncId, IdMap<BlockId, Place>> of_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_FREQUENCIES_H_
