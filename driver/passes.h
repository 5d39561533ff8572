#ifndef RECLAIM_DRIVER_PASSES_H_
#define RECLAIM_DRIVER_PASSES_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "reclaim/ir/module.h"
#include "reclaim/transforms/pass_manager.h"

namespace reclaim {

// Every pass, by name.
absl::Span<const Pass> AllPasses();

// An unknown name is an error that lists the known ones.
absl::StatusOr<std::vector<Pass>> PassesNamed(absl::Span<const std::string> names);

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_PASSES_H_
