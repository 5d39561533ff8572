#ifndef RECLAIM_TRANSFORMS_CONSTRUCT_SSA_H_
#define RECLAIM_TRANSFORMS_CONSTRUCT_SSA_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct ConstructSsaStats {
  int64_t slots_promoted = 0;
  int64_t params_added = 0;
  int64_t slots_passed_in = 0;
};

// Turns slots into values and block parameters.
//
//   %i = slot; store %i, %zero            jump ^loop(%zero)
//   jump ^loop                     =>     ^loop(%i: i64): ...
//   ^loop: %v = load %i ...
//
// A nested function that only reads a slot gets its value as a leading parameter. A slot stays if
// its address is used in any other way, if a nested function writes it, or if it can be written
// after a closure that reads it was made.
//
// Parameters are placed as by Cytron et al., 1991.
//
// Needs: the open or closed stage. Control flow may be irreducible.
// Gives: no new parameter that is unused, or only ever receives one value. Each is named after its
//        slot. Unreachable blocks are gone.
// Costs: near linear in the function and its joins per slot.
absl::StatusOr<ConstructSsaStats> ConstructSsa(Module& module);

Pass ConstructSsaPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_CONSTRUCT_SSA_H_
