#ifndef RECLAIM_TRANSFORMS_LOOSEN_CALLS_H_
#define RECLAIM_TRANSFORMS_LOOSEN_CALLS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct LoosenCallsStats {
  int64_t records_passed_as_fields = 0;
  int64_t arguments_handed_back = 0;
};

// Changes the calls for whose sake a caller would keep an old value across its update.
//
// A callee that reads only other fields of the record gets those fields. `hoist-reads` can then
// read them before the update.
//
//   %new = call @set %keys                   %new = call @set %keys
//   %r = call @with_keys %c, %new     =>     %v = field Cache.1 %c
//                                            %r = call @with_keys_apart %v, %new
//
// A callee that updates its argument only on some paths hands it back on the others, if its result
// tells them apart. The caller uses that in the arms for those results.
//
//   %ok, %b = call @try_set %a        =>     %ok, %b, %same = call @try_set_back %a
//   branch %ok, ^go(%b), ^go(%a)             branch %ok, ^go(%b), ^go(%same)
//
// What may hold a destructor is left alone, and so is a callee that makes a promise.
//
// Needs: the closed stage, after inlining and unboxing. `simplify` should follow.
// Costs: near linear; a function gets at most one version of each kind.
absl::StatusOr<LoosenCallsStats> LoosenCalls(Module& module);

Pass LoosenCallsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_LOOSEN_CALLS_H_
