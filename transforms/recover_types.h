#ifndef RECLAIM_TRANSFORMS_RECOVER_TYPES_H_
#define RECLAIM_TRANSFORMS_RECOVER_TYPES_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct RecoverTypesStats {
  int64_t layouts_made = 0;
  int64_t dense_calls = 0;
  int64_t versions_made = 0;
};

// Stores scalars unboxed in the fields of type `any`, and in the foreign arrays, that never hold
// anything else. Such cells get a data type of their own, such calls go to the foreign function's
// dense version, and such parameters get the scalar's type. A function gets a version for each
// layout that reaches it.
//
//   %b: any = box %x                          %l = construct `Cons<f64>` %x, %rest
//   %l = construct Cons %b, %rest      =>     %y: f64 = field `Cons<f64>`.0 %l
//   %h: any = field Cons.0 %l                 %h: any = box %y
//
// What unknown code can see keeps its layout, and nothing is converted at a border. A module in
// which a function promises `no_alloc` is left alone, since a read may now make a box.
//
// Needs: the closed stage, best after inlining.
// Gives: boxes that are only taken apart again, for `unbox-results` and `simplify`.
// Costs: near linear; versions at most double the program.
absl::StatusOr<RecoverTypesStats> RecoverTypes(Module& module, Remarks* remarks = nullptr);

Pass RecoverTypesPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_RECOVER_TYPES_H_
