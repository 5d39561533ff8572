#ifndef RECLAIM_ANALYSIS_VALUE_ROOTS_H_
#define RECLAIM_ANALYSIS_VALUE_ROOTS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "reclaim/base/digraph.h"

namespace reclaim {

// Given which values flow into which, finds for each value the earliest one that all its inflows
// pass through. A value without inflows is its own root, and so is one where different roots meet.
// A block parameter whose root is another value is redundant, even on a cycle of parameters.
//
//   a -> p, p -> q, q -> p, a -> r, b -> r      roots: p and q have a; a, b and r themselves
//
// Costs: near linear.
std::vector<uint32_t> FindValueRoots(size_t num_values, std::vector<Arc> flows);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_VALUE_ROOTS_H_
