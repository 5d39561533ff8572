#ifndef RECLAIM_IR_CASES_H_
#define RECLAIM_IR_CASES_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "reclaim/ir/module.h"

namespace reclaim {

// A `branch`, `switch` or `match` chooses its edge by the *key* of a value: its bits, or its
// constructor.

// The key of `value`, if the instruction that gives it shows that.
std::optional<uint64_t> KeyOfValue(const Function& function, ValueId value);

// The key of the tested value on an edge of `test`, if only one leads there.
std::optional<uint64_t> KeyOnEdge(const Module& module, const Function& function, const Inst& test,
                                  size_t slot);

// The position of the edge that `test` takes for `key`.
size_t EdgeForKey(const Inst& test, uint64_t key);

}  // namespace reclaim

#endif  // RECLAIM_IR_CASES_H_
