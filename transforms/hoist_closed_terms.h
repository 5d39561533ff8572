#ifndef RECLAIM_TRANSFORMS_HOIST_CLOSED_TERMS_H_
#define RECLAIM_TRANSFORMS_HOIST_CLOSED_TERMS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

struct HoistClosedTermsOptions {
  // Hoist objects too, and not only calls. That hides them from passes that would take them apart.
  bool objects = false;
};

struct HoistClosedTermsStats {
  int64_t terms_hoisted = 0;
};

// Turns what depends on no variable into lazy globals, so that it is evaluated at most once, when
// it is first needed. A term is made of literals, globals, objects and calls of `pure` functions.
// Equal terms share a global.
//
//   %n = const 30                  lazy global closed: i64 = fib(30)
//   %x = call @fib %n       =>     %x = global @closed
//
// Cells that hold only literals are left to make-constants. An object that foreign functions build
// only to be updated further stays too, since a global would be copied each time. For that reason a
// literal array goes only if it is just indexed.
//
// Needs: the closed stage.
// Costs: linear.
absl::StatusOr<HoistClosedTermsStats> HoistClosedTerms(Module& module,
                                                       const HoistClosedTermsOptions& options = {},
                                                       Remarks* remarks = nullptr);

Pass HoistClosedCallsPass();
Pass HoistClosedTermsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_HOIST_CLOSED_TERMS_H_
