#ifndef RECLAIM_TRANSFORMS_HOIST_READS_H_
#define RECLAIM_TRANSFORMS_HOIST_READS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct HoistReadsStats {
  int64_t reads_hoisted = 0;
};

// Moves reads of an array, or of a record that holds it, above the update of that array. The old
// value then dies there, and need not be copied. The update may be in any callee.
//
//   %a = field Pair.0 %p                %a = field Pair.0 %p
//   %b = call @set %a, %i        =>     %n = field Pair.1 %p
//   %n = field Pair.1 %p                %b = call @set %a, %i
//
// A field is read early wherever the update comes first. A pure foreign function that only borrows
// its argument may have a precondition, and so moves only within its block, and past nothing that
// can trap or do output.
//
// An element is read early only if its indices are in range, and the check that traps stays where
// it was. A view that is needed after the update is copied before it, instead of the whole array.
//
// Needs: the closed stage, simplified.
// Costs: near linear.
absl::StatusOr<HoistReadsStats> HoistReads(Module& module, Remarks* remarks = nullptr);

Pass HoistReadsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_HOIST_READS_H_
