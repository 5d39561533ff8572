#ifndef RECLAIM_TRANSFORMS_CARRY_READS_H_
#define RECLAIM_TRANSFORMS_CARRY_READS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct CarryReadsStats {
  int64_t reads_carried = 0;
};

// Where a loop remembers an index at which it has read, as a search for the least element does, it
// remembers the element too. A round then need not wait for a load that depends on the round
// before.
//
//   for i in 1..n {                              var least = a[best]
//     if a[i] < a[best] { best = i } }    =>     for i in 1..n {
//                                                  if a[i] < least { best = i; least = a[i] } }
//
// The check of the index stays where it was, and the read before the loop cannot trap.
//
// Needs: the closed stage.
// Costs: near linear.
absl::StatusOr<CarryReadsStats> CarryReads(Module& module);

Pass CarryReadsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_CARRY_READS_H_
