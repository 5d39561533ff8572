#ifndef RECLAIM_TRANSFORMS_INLINE_CALLS_H_
#define RECLAIM_TRANSFORMS_INLINE_CALLS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct InlineCallsStats {
  int64_t calls_inlined = 0;
};

// Replaces calls by the bodies of their callees, callees first: small ones, those called only once,
// and those marked `inline`. Known closures among the arguments, constructors that the callee looks
// at, and fresh objects among the results, raise the limit.
//
//   fn double(%x): return add %x, %x
//   %y = call @double %a                 =>     jump ^double(%a) ...
//
// A function that calls itself is left alone, and so are those marked `noinline` or with a
// guarantee. A tail call stays one if the call that is replaced was. Library code takes the
// location of the user's call.
//
// Needs: the closed stage.
// Costs: linear; no function grows by more than a constant factor, and code that does not repeat
// only by a constant.
absl::StatusOr<InlineCallsStats> InlineCalls(Module& module);

Pass InlineCallsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_INLINE_CALLS_H_
