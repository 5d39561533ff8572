#ifndef RECLAIM_IR_PARALLEL_H_
#define RECLAIM_IR_PARALLEL_H_

#include "absl/functional/function_ref.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

// Calls `visit` once with each function's id, on up to `module.jobs` threads. A visit may edit its
// own function, read the signatures of others, and add nothing to the module.
void ForEachFunction(const Module& module, absl::FunctionRef<void(FuncId)> visit);

// The same for some of the functions.
void ForEachFunction(const Module& module, absl::Span<const FuncId> functions,
                     absl::FunctionRef<void(FuncId)> visit);

// The same, for visits that make remarks. Each gets a list of its own, or null if `remarks` is.
void ForEachFunction(const Module& module, Remarks* remarks,
                     absl::FunctionRef<void(FuncId, Remarks*)> visit);

// Adds to a count that visits share.
void Tally(int64_t& total, int64_t count);

// Calls `visit` once with each number below `count`, on up to `jobs` threads.
void ParallelFor(size_t count, int jobs, absl::FunctionRef<void(size_t)> visit);

}  // namespace reclaim

#endif  // RECLAIM_IR_PARALLEL_H_
