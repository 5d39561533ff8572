#ifndef RECLAIM_TRANSFORMS_FLATTEN_ARRAYS_H_
#define RECLAIM_TRANSFORMS_FLATTEN_ARRAYS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct FlattenArraysStats {
  int64_t types_flattened = 0;
};

// Stores records of scalars in their array, along one more axis, instead of in cells of their own.
//
//   %z = index %a, %i          =>      %re = index %a, %i, 0
//                                      %im = index %a, %i, 1
//                                      %z = construct Complex %re, %im
//
// Records may nest, with up to eight scalars in all. Scalars of different types are stored as the
// bits of the widest. A module with checks, or with a promise of `no_alloc`, is left alone.
//
// Needs: the closed stage, best after `fuse-arrays` and before `unbox-params`.
// Costs: linear.
absl::StatusOr<FlattenArraysStats> FlattenArrays(Module& module);

Pass FlattenArraysPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_FLATTEN_ARRAYS_H_
