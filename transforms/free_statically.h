#ifndef RECLAIM_TRANSFORMS_FREE_STATICALLY_H_
#define RECLAIM_TRANSFORMS_FREE_STATICALLY_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

struct FreeStaticallyOptions {
  // Only writes down who owns what, and frees only what were slots: for checking a program's own
  // frees. A pointer that cannot have a single owner is then an error.
  bool annotate_only = false;
};

struct FreeStaticallyStats {
  int64_t allocations = 0;
  int64_t frees_added = 0;
  int64_t edges_split = 0;
};

// Frees each block that has one owner at every point, at the first point where no pointer into it
// is live. Such blocks need no count, and their pointers become `static`.
//
//   %p: ptr<i64> = alloc %n            %p: static ptr<i64> = alloc %n
//   %s = call @sum %p, %n       =>     %s = call @sum %p, %n
//   return %s                          free %p
//                                      return %s
//
// Ownership follows fresh results, loop-carried buffers and consumed parameters. It is decided for
// each class of pointers that can meet. The input's own frees stay if they are right.
//
// Needs: the buffered stage.
// Gives: the other classes untouched, for counting, each with a remark that says why. A rerun
//        changes nothing.
// Costs: near linear.
absl::StatusOr<FreeStaticallyStats> FreeStatically(Module& module,
                                                   const FreeStaticallyOptions& options = {},
                                                   Remarks* remarks = nullptr);

Pass FreeStaticallyPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_FREE_STATICALLY_H_
