#ifndef RECLAIM_TRANSFORMS_BUILD_IN_CALLER_H_
#define RECLAIM_TRANSFORMS_BUILD_IN_CALLER_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct BuildInCallerStats {
  int64_t calls_changed = 0;
};

// Lets a cell that dies in a caller be reused for what the callee makes. A function that always
// returns a new cell of one constructor gets a version that returns the fields, and a caller with a
// dead cell of that size builds it.
//
//   %t = field Cons.1 %xs                %t = field Cons.1 %xs
//   %c = call @push %x, %done     =>     %a, %b = call @push_fields %x, %done
//                                        %c = construct Cons %a, %b
//
// A callee that is recursive, makes a promise, or has a cell of its own to reuse is left alone.
//
// Needs: the closed stage, after inlining and unboxing.
// Costs: near linear; a function gets at most one version.
absl::StatusOr<BuildInCallerStats> BuildInCaller(Module& module);

Pass BuildInCallerPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_BUILD_IN_CALLER_H_
