#ifndef RECLAIM_TRANSFORMS_CONVERT_CLOSURES_H_
#define RECLAIM_TRANSFORMS_CONVERT_CLOSURES_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct ConvertClosuresStats {
  int64_t functions_lifted = 0;
  int64_t values_captured = 0;
};

// Makes every function a top-level one. What it captured becomes its leading parameters, in order
// of definition and with their own types; a direct call passes them, and a closure binds them.
//
//   fn f(n) { fn add(x) = x + n        fn add(n, x) = x + n
//             twice(add) + add(1) }    fn f(n) = twice(closure @add(n)) + add(n, 1)
//
// Functions that refer to each other pass on their own captures and never hold each other's
// closures, so there is no heap cycle. A captured slot is passed by address. The signatures of
// top-level functions do not change.
//
// It also fixes when destructors run, with a `keep` wherever a value that may hold one dies.
//
// This is lambda lifting, on MimIR's free variables and nesting tree.
//
// Needs: the open stage.
// Gives: the closed stage, without unreachable blocks or nested functions that nothing refers to.
// Costs: near linear in the input and the output.
absl::StatusOr<ConvertClosuresStats> ConvertClosures(Module& module);

Pass ConvertClosuresPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_CONVERT_CLOSURES_H_
