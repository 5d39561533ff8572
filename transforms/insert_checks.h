#ifndef RECLAIM_TRANSFORMS_INSERT_CHECKS_H_
#define RECLAIM_TRANSFORMS_INSERT_CHECKS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct InsertChecksStats {
  int64_t checks = 0;
};

// Turns what would be undefined into a trap: an access out of bounds or after `free`, a bad `free`,
// a read of memory or of a variable that was never written, and a wrong way out of `any`.
//
//   %v = load %p     =>     check_load %p
//                           %v = load %p
//
// A plain variable gets a flag instead, so that it can still live in a register.
//
// Needs: the open stage. A module that is `target checked` already is left alone.
// Costs: linear.
absl::StatusOr<InsertChecksStats> InsertChecks(Module& module);

Pass InsertChecksPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_INSERT_CHECKS_H_
