#ifndef RECLAIM_TRANSFORMS_INFER_UNIQUENESS_H_
#define RECLAIM_TRANSFORMS_INFER_UNIQUENESS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

struct InferUniquenessStats {
  int64_t tests_removed = 0;
  int64_t types_without_count = 0;
};

// Removes the test from each `take` of a value that is always unique: one that is new, and reaches
// it through parameters and results without ever being retained or lent.
//
//   %s = call @place %t, %k                 %s = call @place %t, %k       -> unique Tree
//   %l, %r = take Node(1, 4) %s      =>     %l, %r = take[unique] Node(1, 4) %s
//
// A data type of which no cell is ever shared becomes `unique data`, and its cells lose their
// count, if the target allows that. All of it is written into signatures, for the checker to check.
//
// Needs: the explicit stage.
// Costs: linear.
absl::StatusOr<InferUniquenessStats> InferUniqueness(Module& module, Remarks* remarks = nullptr);

Pass InferUniquenessPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_INFER_UNIQUENESS_H_
