#ifndef RECLAIM_TRANSFORMS_THREAD_JUMPS_H_
#define RECLAIM_TRANSFORMS_THREAD_JUMPS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct ThreadJumpsStats {
  int64_t edges_threaded = 0;
};

// Leads an edge past a test that its argument decides, through a copy of the short block that
// holds the test.
//
//   jump ^test(construct None)                       jump ^none
//   ^test(%o): match %o, None: ^none, ...     =>
//
// Values of that block that later code uses go through slots, so SSA construction should follow.
// The header of a loop is passed only by a constructor that ends the loop, so that none becomes
// irreducible.
//
// Needs: the closed stage.
// Costs: linear.
absl::StatusOr<ThreadJumpsStats> ThreadJumps(Module& module);

Pass ThreadJumpsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_THREAD_JUMPS_H_
