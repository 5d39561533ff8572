#ifndef RECLAIM_PIPELINE_PASSES_H_
#define RECLAIM_PIPELINE_PASSES_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"
#include "reclaim/transforms/pass_manager.h"

namespace reclaim {

// Every pass, in the order of their names.
absl::Span<const Pass> AllPasses();

// An unknown name is an error that lists the known ones.
absl::StatusOr<std::vector<Pass>> PassesNamed(absl::Span<const std::string> names);

}  // namespace reclaim

#endif  // RECLAIM_PIPELINE_PASSES_H_
