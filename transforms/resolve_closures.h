#ifndef RECLAIM_TRANSFORMS_RESOLVE_CLOSURES_H_
#define RECLAIM_TRANSFORMS_RESOLVE_CLOSURES_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct ResolveClosuresStats {
  int64_t closures_replaced = 0;
  int64_t applies_replaced = 0;
};

// Turns closures into data, and each `apply` into a `match` with a direct call for each function
// that can arrive there (Reynolds's defunctionalisation, by flow as in MLton). All that other
// passes do for cells and calls then serves closures too: borrowing, unboxing, reuse and inlining.
//
//   %f = closure @add %n              %f = construct `add #0` %n
//   %y = apply %f, %x          =>     match %f, `add #0`: ^a, `twice #1`: ^b
//                                     ^a: call @add (field `add #0`.0 %f), %x
//
// A function type becomes a data type, unless unknown code can see or make a value of it. Closures
// of type `any` stay of that type, and are replaced set by set.
//
// Needs: the closed stage, best after inlining, since this makes more functions recursive.
// Costs: near linear.
absl::StatusOr<ResolveClosuresStats> ResolveClosures(Module& module, Remarks* remarks = nullptr);

Pass ResolveClosuresPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_RESOLVE_CLOSURES_H_
