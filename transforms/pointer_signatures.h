#ifndef RECLAIM_TRANSFORMS_POINTER_SIGNATURES_H_
#define RECLAIM_TRANSFORMS_POINTER_SIGNATURES_H_

#include "absl/functional/function_ref.h"
#include "reclaim/analysis/call_graph.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Part of static frees. Decides who owns the pointers for which `chosen` holds, so that as far as
// possible none needs a count.
//
// A parameter is borrowed, unless the function frees it, hands it on for good, or lets it meet a
// block that it owns. A result is borrowed if it always points into one borrowed parameter. Where a
// function returns exactly its argument, callers are made to use the argument.
void InferPointerSignatures(Module& module, const CallGraph& calls,
                            absl::FunctionRef<bool(FuncId, ValueId)> chosen,
                            absl::FunctionRef<bool(FuncId, size_t)> chosen_result);

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_POINTER_SIGNATURES_H_
