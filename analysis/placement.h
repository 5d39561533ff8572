#ifndef RECLAIM_ANALYSIS_PLACEMENT_H_
#define RECLAIM_ANALYSIS_PLACEMENT_H_

#include "absl/functional/function_ref.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/ownership_edits.h"

namespace reclaim {

// Where a function must retain and release, so that each owned reference is consumed exactly once
// on every path, at the first point where nothing needs it.
//
//   %head = field Cons.0 %list          %head = field Cons.0 %list
//   branch %c, ^keep, ^drop      =>     branch %c, ^keep, ^drop
//   ^drop: return %head                 ^drop: %h = retain %head; release %list; return %h
//
// What is read out of an object stays borrowed while that object lives anyway, and is retained only
// where it outlives it. Paths that go straight to a trap release nothing, unless a `keep` may stand
// for a destructor.
//
// Where releasing on each edge would take far more code than the function has (N values live
// across N exits), exits share chains of clean-up blocks instead, at their ends.
//
// `ApplyOwnershipEdits`, in //ir:ownership_edits, carries the edits out.
//
// Needs: no unreachable blocks. Tail calls and borrowed results borrow only what the caller lent.
//        Only references for which `tracked` holds get edits.
// Costs: near linear.
OwnershipEdits PlaceOwnership(const Module& module, const Function& function,
                              FunctionAnalyses& analyses, absl::FunctionRef<bool(ValueId)> tracked);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_PLACEMENT_H_
