#ifndef RECLAIM_TRANSFORMS_SPECIALIZE_DROPS_H_
#define RECLAIM_TRANSFORMS_SPECIALIZE_DROPS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct SpecializeDropsStats {
  int64_t drops_specialized = 0;
  int64_t retains_cancelled = 0;
};

// Fuses the release of an object whose constructor is known with the retains of its fields just
// before it. If the object is unique, the fields then move out, and no count changes.
//
//   %h = retain (field Cons.0 %xs)
//   %t = retain (field Cons.1 %xs)     =>     %h, %t = take Cons(0, 1) %xs
//   release %xs
//
// Fields of fields are taken in turn. A retain that is released at once goes, and so does the
// release of a value that is known to have no cell.
//
// This is the drop specialisation of Koka's Perceus.
//
// Needs: the explicit stage.
// Costs: near linear.
absl::StatusOr<SpecializeDropsStats> SpecializeDrops(Module& module);

Pass SpecializeDropsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_SPECIALIZE_DROPS_H_
