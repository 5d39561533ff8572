#ifndef RECLAIM_TRANSFORMS_NARROW_POINTERS_H_
#define RECLAIM_TRANSFORMS_NARROW_POINTERS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct NarrowPointersStats {
  int64_t types_narrowed = 0;
};

// Makes a pointer type a data type with one mutable field, if other objects hold such pointers and
// every block of the type has one cell. That halves the pointer, and drops the block's length.
//
//   %p = alloc 1                    %p = construct `ref #0` %x
//   store %p, %x             =>     %y = get `ref #0`.0 %p
//   %y = load %p
//
// A type stays if it has address arithmetic or a `free`, if C gets its address, or with checks.
//
// Needs: the closed stage, once no more slots are to become values.
// Costs: linear.
absl::StatusOr<NarrowPointersStats> NarrowPointers(Module& module);

Pass NarrowPointersPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_NARROW_POINTERS_H_
