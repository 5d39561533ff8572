#ifndef RECLAIM_TRANSFORMS_BORROW_READS_H_
#define RECLAIM_TRANSFORMS_BORROW_READS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct BorrowReadsStats {
  int64_t reads_borrowed = 0;
};

// Lets a read of mutable memory borrow from its place, if nothing can overwrite a reference while
// the value is looked at. A part that is needed for longer is retained instead.
//
//   %link = load %p                    %link = load[borrow] %p
//   %t = field Bound.0 %link     =>    %part = field Bound.0 %link
//   call @unify %t                     %t = retain %part
//                                      call @unify %t
//
// So a function that writes no reference walks through mutable memory without counting.
//
// Needs: the buffered stage, after `free-statically` and best before `infer-borrows`.
// Costs: linear.
absl::StatusOr<BorrowReadsStats> BorrowReads(Module& module);

Pass BorrowReadsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_BORROW_READS_H_
