#ifndef RECLAIM_DRIVER_COMPILE_H_
#define RECLAIM_DRIVER_COMPILE_H_

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "reclaim/driver/flags.h"
#include "reclaim/driver/input.h"
#include "reclaim/ir/module.h"
#include "reclaim/transforms/pass_manager.h"

namespace reclaim {

// Runs `passes`, printing what --timing, --print-ir-after, --pass-stats and --remarks ask for.
absl::Status RunReportedPasses(Module& module, absl::Span<const Pass> passes,
                               const CommandLine& line, const Console& console,
                               PassOptions options = {});

// Takes the module through the default pipeline, as the flags adjust it, and then through the
// ownership check. A fault in what the passes made is an Internal error.
absl::Status Compile(Module& module, const CommandLine& line, const Console& console,
                     PassOptions options = {});

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_COMPILE_H_
