#ifndef RECLAIM_TRANSFORMS_INTERNAL_CHECK_ANY_H_
#define RECLAIM_TRANSFORMS_INTERNAL_CHECK_ANY_H_

#include <cstdint>

#include "reclaim/ir/module.h"

namespace reclaim {

// Part of inserting checks: makes every `any` tell its type, and tests that at each way out.
// Returns the number of tests.
//
//   %a = box %n       =>     %a = construct `any i64` %n
//   %m = unbox %a            match %a, `any i64`: ^right, else: ^wrong
//
// Strings, opaque values and partial applications stay as they are, since C or the runtime looks
// into them. `kind` tells those apart.
int64_t CheckAny(Module& module);

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_INTERNAL_CHECK_ANY_H_
