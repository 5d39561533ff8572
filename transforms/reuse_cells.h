#ifndef RECLAIM_TRANSFORMS_REUSE_CELLS_H_
#define RECLAIM_TRANSFORMS_REUSE_CELLS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

struct ReuseCellsStats {
  int64_t cells_reused = 0;
};

// Builds a new cell in one of the same size that has just died, if that one was unique.
//
//   %t = take Cons(1) %xs                 %token, %t = take[copy] Cons(1) %xs
//   %c = construct Cons %y, %t     =>     %c = construct[reuse] Cons %y, %t, %token
//
// Among the dead cells it prefers the one that has the most fields right already; the back end does
// not write those again. Paths that use no token free it. No code is copied.
//
// The tokens are Lean's, and are made where a cell dies, as in Koka.
//
// Needs: the explicit stage, best after drop specialisation.
// Costs: near linear.
absl::StatusOr<ReuseCellsStats> ReuseCells(Module& module, Remarks* remarks = nullptr);

Pass ReuseCellsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_REUSE_CELLS_H_
