#ifndef RECLAIM_DRIVER_COMMAND_TABLE_H_
#define RECLAIM_DRIVER_COMMAND_TABLE_H_

#include <string>

#include "absl/types/span.h"
#include "reclaim/driver/input.h"

namespace reclaim {

// Runs the command that `words` (without the program's name) ask for, and returns the exit status:
// 1 for bad input or usage, 2 for a trap, 70 for a fault in Reclaim.
int RunDriver(absl::Span<const std::string> words, const Console& console);

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_COMMAND_TABLE_H_
