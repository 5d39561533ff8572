#ifndef RECLAIM_TRANSFORMS_FUSE_ARRAYS_H_
#define RECLAIM_TRANSFORMS_FUSE_ARRAYS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct FuseArraysStats {
  int64_t arrays_fused = 0;
  int64_t fills_dropped = 0;
  int64_t arrays_turned = 0;
};

struct FuseArraysOptions {
  // Costly elements stay out of a sum, or any loop whose rounds must run in order, so that threads
  // can share them.
  bool for_threads = false;
};

// Computes each element of a temporary array where it is read, so that the array never exists.
//
//   let t = tabulate(n, fn(i) { a[i] * b[i] })         for i in 0..n { check a[i], b[i] }
//   for i in 0..n { total = total + t[i] }        =>   for i in 0..n { total = total + a[i] * b[i]
//   }
//
// What may trap stays where it was, for `check-first` to shorten. An element is computed more than
// once only if it is cheap, and no array is kept alive across an update. A scan carries its running
// value in the loop that reads it. A matrix that is computed from columns, and used only
// transposed, is made that way. A remark says why each other array stays.
//
// Needs: the closed stage, best after inlining and `remove-bounds-checks`.
// Costs: near linear.
absl::StatusOr<FuseArraysStats> FuseArrays(Module& module, FuseArraysOptions options = {},
                                           Remarks* remarks = nullptr);

Pass FuseArraysPass(FuseArraysOptions options = {});

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_FUSE_ARRAYS_H_
