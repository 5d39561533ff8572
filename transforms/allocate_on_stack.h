#ifndef RECLAIM_TRANSFORMS_ALLOCATE_ON_STACK_H_
#define RECLAIM_TRANSFORMS_ALLOCATE_ON_STACK_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

struct AllocateOnStackStats {
  int64_t blocks = 0;
  int64_t objects = 0;
};

// Moves small objects of a fixed size into the frame, where they cannot outlive it.
//
//   %f = closure @add %n              %f = closure[stack] @add %n
//   %r = call @twice %f, %x     =>    %r = call @twice %f, %x        with `scoped` on the parameter
//
// That goes for static blocks that are freed where they were made, and for closures and cells that
// are only read, here or in known callees. A parameter that owns its data stays so, since its
// callee may reuse the cell; so does one whose late release could be noticed.
//
// Needs: the buffered stage, best after static frees and borrow inference.
// Costs: linear.
absl::StatusOr<AllocateOnStackStats> AllocateOnStack(Module& module, Remarks* remarks = nullptr);

Pass AllocateOnStackPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_ALLOCATE_ON_STACK_H_
