#ifndef RECLAIM_ANALYSIS_INTERNAL_SCHEME_NODES_H_
#define RECLAIM_ANALYSIS_INTERNAL_SCHEME_NODES_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "reclaim/analysis/value_flow.h"
#include "reclaim/ir/scheme.h"

namespace reclaim {

// The node of each term of `scheme` at a call in `caller`. `part_of` gives the node for a part of
// another, by a label that value flow uses for nothing else, except in closures.
std::vector<uint32_t> NodesOfTerms(
    const ValueFlow& flow, FuncId caller, const Inst& call, const Scheme& scheme,
    absl::FunctionRef<uint32_t(uint32_t node, uint32_t label)> part_of);

// Whether the callee may do anything with what stands at `term`.
bool IsOpenTo(const Function& callee, const Scheme::Term& term);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_SCHEME_NODES_H_
