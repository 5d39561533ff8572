#ifndef RECLAIM_TRANSFORMS_INFER_BORROWS_H_
#define RECLAIM_TRANSFORMS_INFER_BORROWS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct InferBorrowsStats {
  int64_t params_borrowed = 0;
  int64_t owning_versions = 0;
};

// Lets functions borrow the parameters that they only look at, which saves the caller a retain and
// the callee a release.
//
//   fn length(%xs: List)     =>     fn length(%xs: borrowed List)
//
// A parameter stays owned if the function hands it on. A caller that gives its argument up goes to
// an owning version if the callee could reuse or update the argument or a part of it, or if
// borrowing would keep all of a large structure alive while the callee allocates (unless there are
// threads); so does a tail call that could not borrow. What may hold a destructor is never
// borrowed. What is updated in place is borrowed only by functions that have no output and update
// nothing. A parameter that is written `borrowed` stays so, unless an owning version could reuse
// its cells.
//
// The inference starts from Lean's (Ullrich and de Moura, 2019).
//
// Needs: the buffered stage.
// Costs: near linear.
absl::StatusOr<InferBorrowsStats> InferBorrows(Module& module);

Pass InferBorrowsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_INFER_BORROWS_H_
