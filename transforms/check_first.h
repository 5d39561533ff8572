#ifndef RECLAIM_TRANSFORMS_CHECK_FIRST_H_
#define RECLAIM_TRANSFORMS_CHECK_FIRST_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct CheckFirstStats {
  int64_t checks_hoisted = 0;
  int64_t loops_removed = 0;
};

// Checks the indices of a loop before it starts, so that a C compiler can vectorise it. A loop that
// then does nothing goes.
//
//   for i in 0..n { s = s + a[i] }      =>      require n <= len(a); for i in 0..n { s = s + a[i] }
//
// The loop must have no output and no other trap, so that nobody can tell. Each index must move by
// a fixed step, and be used in every round. The trap is that of the access that would have failed
// first.
//
// Needs: the closed stage, best after `remove-bounds-checks`.
// Costs: near linear.
absl::StatusOr<CheckFirstStats> CheckFirst(Module& module);

Pass CheckFirstPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_CHECK_FIRST_H_
