#ifndef RECLAIM_TRANSFORMS_INTERNAL_SHARING_H_
#define RECLAIM_TRANSFORMS_INTERNAL_SHARING_H_

#include <vector>

#include "reclaim/analysis/value_flow.h"

namespace reclaim {

// Part of inferring uniqueness. The ownership checker has an account of its own.

// By node: the values that may come to have a second reference through something that their
// function does: retaining them or a view of them, or lending either to a parameter that is not
// scoped, or that a result borrows from.
//
// Costs: linear.
FlowMarks FindSharedValues(const ValueFlow& flow);

// By index: the data types of which a cell may be shared, or may lack an owner.
//
// Needs: the explicit stage.
// Costs: linear.
std::vector<bool> FindSharedTypes(const Module& module);

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_INTERNAL_SHARING_H_
