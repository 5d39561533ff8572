#ifndef RECLAIM_TRANSFORMS_PASS_SLOTS_IN_H_
#define RECLAIM_TRANSFORMS_PASS_SLOTS_IN_H_

#include <cstdint>

#include "reclaim/ir/module.h"

namespace reclaim {

// Part of SSA construction. Gives each nested function its own copy of the enclosing slots that it
// only reads, filled from a new leading parameter, wherever that cannot be told from reading the
// slot itself. Returns how many slots nested functions no longer name.
int64_t PassSlotsIn(Module& module);

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_PASS_SLOTS_IN_H_
