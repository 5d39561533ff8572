#ifndef RECLAIM_TRANSFORMS_VACATE_PLACES_H_
#define RECLAIM_TRANSFORMS_VACATE_PLACES_H_

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct VacatePlacesStats {
  int64_t cells_vacated = 0;
  int64_t elements_vacated = 0;
};

// Empties a cell of memory, a mutable field, or an element of an array, whose value is about to be
// updated, if the place is certain to be overwritten before anything can look at it. The value has
// then moved out, and need not be copied. It works to any depth, also through fields, loops and
// callees.
//
//   %row = index %a, %i                  %row = index %a, %i
//   %new = update %row, %j, %x     =>    %rest = update %a, %i, undef
//   %b = update %a, %i, %new             %new = update %row, %j, %x
//                                        %b = update %rest, %i, %new
//
// It adds ordinary stores and updates, which the ownership check verifies like any other. It leaves
// what may hold a destructor, and all memory if there are threads, destructors or a `free`. A
// foreign place is emptied by the function that its accessors name in `vacated_by`.
//
// Needs: the closed stage, simplified. A later `simplify` may undo it.
// Costs: near linear.
absl::StatusOr<VacatePlacesStats> VacatePlaces(Module& module, Remarks* remarks = nullptr);

Pass VacatePlacesPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_VACATE_PLACES_H_
