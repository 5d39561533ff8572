#ifndef RECLAIM_TRANSFORMS_REMOVE_BOUNDS_CHECKS_H_
#define RECLAIM_TRANSFORMS_REMOVE_BOUNDS_CHECKS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct RemoveBoundsChecksStats {
  int64_t checks_removed = 0;
  int64_t sizes_resolved = 0;
};

// Removes the array checks that symbolic bounds prove, and answers `dim` from where the size came
// from, so that asking for it keeps no array alive.
//
//   %a = blank %n; ... %d = dim 0 %a           %a = blank %n; ...
//   branch (lt %i, %d) ...               =>    branch (lt %i, %n) ...
//   %x = index %a, %i                          %x = index[in_bounds] %a, %i
//
// That holds if %i counts up from 0.
//
// Needs: the closed or buffered stage.
// Costs: near linear.
absl::StatusOr<RemoveBoundsChecksStats> RemoveBoundsChecks(Module& module);

Pass RemoveBoundsChecksPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_REMOVE_BOUNDS_CHECKS_H_
