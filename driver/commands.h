#ifndef RECLAIM_DRIVER_COMMANDS_H_
#define RECLAIM_DRIVER_COMMANDS_H_

#include "absl/status/statusor.h"
#include "reclaim/driver/input.h"
#include "reclaim/driver/options.h"

namespace reclaim {

// Each returns the exit status.
absl::StatusOr<int> RunCommand(const Options& options, const Console& console);
absl::StatusOr<int> BuildCommand(const Options& options, const Console& console);
absl::StatusOr<int> OptCommand(const Options& options, const Console& console);
absl::StatusOr<int> AnalyzeCommand(const Options& options, const Console& console);
absl::StatusOr<int> ExplainCommand(const Options& options, const Console& console);
absl::StatusOr<int> CheckCommand(const Options& options, const Console& console);

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_COMMANDS_H_
