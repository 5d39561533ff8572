#ifndef RECLAIM_TRANSFORMS_UNBOX_VALUES_H_
#define RECLAIM_TRANSFORMS_UNBOX_VALUES_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

struct UnboxValuesStats {
  int64_t values_split = 0;
  int64_t versions_made = 0;
};

// Both passes let new cells and boxes travel as their fields, with a tag if their type has several
// constructors, wherever all who receive them only look inside. A constructor that somebody needs
// as an object travels as one, beside the tag. So nothing is ever rebuilt, and no address changes.
// A value stays whole if its cell could be reused for another of its type, at no cost, or if new
// cells of three constructors or more meet with cells that exist.
//
// Each run removes one level of nesting, once `simplify` has removed the dead constructors. Types
// with more than 32 constructors, and constructors with more than 8 fields, are left alone.
//
// Needs: the closed stage.
// Costs: near linear; a function gets at most four versions.

// For block parameters and results. Callers that take a result apart get a version of the callee,
// and of all that it tail-calls; the others keep the original.
//
//   fn f(%a): return construct Pair %a, %a        fn f_unboxed(%a): return %a, %a
//   %p = call @f %x; %y = field Pair.0 %p    =>   %y, %z = call @f_unboxed %x
absl::StatusOr<UnboxValuesStats> UnboxResults(Module& module, Remarks* remarks = nullptr);

// For block parameters, and the parameters of functions whose callers are all known.
//
//   fn g(%p): return field Pair.0 %p         =>   fn g(%a, %b): return %a
absl::StatusOr<UnboxValuesStats> UnboxParams(Module& module, Remarks* remarks = nullptr);

Pass UnboxResultsPass();
Pass UnboxParamsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_UNBOX_VALUES_H_
