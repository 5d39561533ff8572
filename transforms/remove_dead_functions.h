#ifndef RECLAIM_TRANSFORMS_REMOVE_DEAD_FUNCTIONS_H_
#define RECLAIM_TRANSFORMS_REMOVE_DEAD_FUNCTIONS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct RemoveDeadFunctionsStats {
  int64_t functions_removed = 0;
};

// Drops the functions that `main`, the exports and the globals cannot reach. A module with neither
// `main` nor exports is taken for a fragment, and keeps all.
//
//   fn unused() {...}; fn main() {...}     =>     fn main() {...}
//
// Needs: the closed stage or later.
// Costs: linear.
absl::StatusOr<RemoveDeadFunctionsStats> RemoveDeadFunctions(Module& module);

Pass RemoveDeadFunctionsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_REMOVE_DEAD_FUNCTIONS_H_
