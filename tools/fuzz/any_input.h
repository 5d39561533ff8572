#ifndef RECLAIM_TOOLS_FUZZ_ANY_INPUT_H_
#define RECLAIM_TOOLS_FUZZ_ANY_INPUT_H_

#include <string_view>

#include "absl/status/status.h"

namespace reclaim {

// Gives arbitrary bytes to the parser for `extension`: rir, bril, json, or export for what Lean's
// exporter writes. A module that comes out must either compile to C or be refused, and must print
// and parse to a fixed point before and after. The result is an error only for a fault of ours.
absl::Status TryAnyInput(std::string_view extension, std::string_view text);

}  // namespace reclaim

#endif  // RECLAIM_TOOLS_FUZZ_ANY_INPUT_H_
