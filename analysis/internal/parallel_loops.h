#ifndef RECLAIM_ANALYSIS_INTERNAL_PARALLEL_LOOPS_H_
#define RECLAIM_ANALYSIS_INTERNAL_PARALLEL_LOOPS_H_

#include <cstdint>
#include <vector>

#include "reclaim/ir/module.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

// A loop whose rounds can run on several threads at once. Each writes only its own element or row
// of the arrays around it, reads no other of those, and changes no count of an object that it has
// not made.
struct ParallelLoop {
  // The header first. It leaves by its second edge.
  std::vector<BlockId> blocks;
  ValueId counter, limit;
  // The header's other parameters: integers or flags into which each round only folds something.
  // The operation allows any order.
  std::vector<std::pair<ValueId, Opcode>> totals;
  // What it uses from outside.
  std::vector<ValueId> captured;
  // Of a round, roughly in cycles.
  int64_t cost = 0;
};

// The outermost such loops of each function. A remark says why each loop around them, or beside
// them, is none.
//
// Needs: the explicit stage.
// Costs: near linear.
IdMap<FuncId, std::vector<ParallelLoop>> FindParallelLoops(const Module& module,
                                                           Remarks* remarks = nullptr);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_PARALLEL_LOOPS_H_
