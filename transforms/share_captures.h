#ifndef RECLAIM_TRANSFORMS_SHARE_CAPTURES_H_
#define RECLAIM_TRANSFORMS_SHARE_CAPTURES_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct ShareCapturesOptions {
  // A function with no more nested ones is left alone.
  size_t few_nested = 32;
  // In others, so many values may be passed one by one.
  size_t most_captured = 6;
};

struct ShareCapturesStats {
  int64_t records_made = 0;
  int64_t closures_made = 0;
};

// Keeps lambda lifting linear. That passes to a nested function all that it captures, itself or for
// those that it calls, which is quadratic for a whole module that is written as one function. So
// many values that functions capture themselves go into one record, and a function that has
// gathered many from its callees is called through its closure.
//
//   fn f(x) = … seven values …           let all = Captured(… seven values …)
//   fn g(x) = f(x) + c          =>    fn f(x) = … the fields of all …
//                                     fn g(x) = f(x) + c
//
// A module with destructors or guarantees is left alone: what is captured would die elsewhere, and
// both records and closures allocate.
//
// Needs: the open stage, best after SSA construction.
// Costs: near linear.
absl::StatusOr<ShareCapturesStats> ShareCaptures(Module& module,
                                                 const ShareCapturesOptions& options = {});

Pass ShareCapturesPass(ShareCapturesOptions options = {});

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_SHARE_CAPTURES_H_
