#ifndef RECLAIM_DRIVER_COMPILE_H_
#define RECLAIM_DRIVER_COMPILE_H_

#include "reclaim/driver/options.h"
#include "reclaim/system/console.h"
#include "reclaim/transforms/pass_manager.h"

namespace reclaim {

// Whether the flags ask what the passes do.
bool WatchesPasses(const Options& options);

// Both print what --timing, --print-ir-after, --pass-stats and --remarks ask for.

absl::Status RunNamedPasses(Module& module, absl::Span<const std::string> names,
                            const Options& options, const Console& console);

// `Compile`, as the flags adjust it.
absl::Status CompileAsAsked(Module& module, const Options& options, const Console& console,
                            PassOptions passes = {});

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_COMPILE_H_
