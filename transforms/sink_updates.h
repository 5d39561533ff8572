#ifndef RECLAIM_TRANSFORMS_SINK_UPDATES_H_
#define RECLAIM_TRANSFORMS_SINK_UPDATES_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct SinkUpdatesStats {
  int64_t updates_sunk = 0;
};

// Moves an update down, past the reads of the old value or of a part of it, also into branches.
// This serves where the read cannot move up, because it has a precondition or may complain.
//
//   %b = call @set %a, %i                branch %c, ^yes, ^no
//   branch %c, ^yes, ^no          =>     ^yes: %x = call @get %a, %j
//   ^yes: %x = call @get %a, %j                %b = call @set %a, %i
//                                        ^no:  %b = call @set %a, %i
//
// The update still runs once on every path. It passes no output, no other update, and no
// instruction with an effect if it has one itself. Functions with something that may hold a
// destructor are left alone.
//
// Needs: the closed stage, best before inlining dissolves the call.
// Gives: slots for the results of updates that were copied, for `construct-ssa`.
// Costs: near linear.
absl::StatusOr<SinkUpdatesStats> SinkUpdates(Module& module, Remarks* remarks = nullptr);

Pass SinkUpdatesPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_SINK_UPDATES_H_
