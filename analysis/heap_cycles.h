#ifndef RECLAIM_ANALYSIS_HEAP_CYCLES_H_
#define RECLAIM_ANALYSIS_HEAP_CYCLES_H_

#include <utility>
#include <vector>

#include "reclaim/ir/diagnostic.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// A `store` or a `set` whose value may lead back to the object that it writes to.
struct ClosingWrite {
  FuncId function;
  InstId write;
};

// Every cycle is closed by one of these, since immutable data cannot form one. A write is cleared
// if value flow or the types show no way back, or if nothing can refer to its object yet.
//
//   *p = Link(p)                    may close a cycle
//   *p = Count(1, 2)                cannot, whatever else the type of *p can hold
//
// Needs: the closed stage or later, so that what closures capture is explicit.
// Costs: near linear.
std::vector<ClosingWrite> FindClosingWrites(const Module& module);

// Warns of those that lack the flag `cycle`, in a module that manages its own memory.
std::vector<Diagnostic> FindUnwatchedCycles(const Module& module);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_HEAP_CYCLES_H_
