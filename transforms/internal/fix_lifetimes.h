#ifndef RECLAIM_TRANSFORMS_INTERNAL_FIX_LIFETIMES_H_
#define RECLAIM_TRANSFORMS_INTERNAL_FIX_LIFETIMES_H_

#include "reclaim/ir/module.h"

namespace reclaim {

// Part of closure conversion: decides when destructors run, before any pass can remove a use or
// decide a branch. Each value that may hold something with a destructor gets a `keep` wherever it
// dies without being handed on, and only C still borrows one.
//
//   %n = field Pair.1 %p     =>     %n = field Pair.1 %p
//                                   keep %p
//
// Needs: the closed stage, without unreachable blocks.
// Costs: near linear.
void FixLifetimes(Module& module);

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_INTERNAL_FIX_LIFETIMES_H_
