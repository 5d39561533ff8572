#ifndef RECLAIM_DRIVER_COMMANDS_H_
#define RECLAIM_DRIVER_COMMANDS_H_

#include "absl/status/statusor.h"
#include "reclaim/driver/flags.h"
#include "reclaim/driver/input.h"

namespace reclaim {

// Each returns the exit status.
absl::StatusOr<int> RunCommand(const CommandLine& line, const Console& console);
absl::StatusOr<int> BuildCommand(const CommandLine& line, const Console& console);
absl::StatusOr<int> OptCommand(const CommandLine& line, const Console& console);
absl::StatusOr<int> AnalyzeCommand(const CommandLine& line, const Console& console);
absl::StatusOr<int> ExplainCommand(const CommandLine& line, const Console& console);
absl::StatusOr<int> CheckCommand(const CommandLine& line, const Console& console);

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_COMMANDS_H_
