#ifndef RECLAIM_TRANSFORMS_STRIP_FREES_H_
#define RECLAIM_TRANSFORMS_STRIP_FREES_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct StripFreesStats {
  int64_t frees_removed = 0;
};

// Drops the program's own frees, leaving the job to later passes.
//
//   %v = load %p     =>     %v = load %p
//   free %p
//
// Needs: the open or closed stage.
// Costs: linear.
absl::StatusOr<StripFreesStats> StripFrees(Module& module);

Pass StripFreesPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_STRIP_FREES_H_
