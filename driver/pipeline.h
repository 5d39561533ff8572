#ifndef RECLAIM_DRIVER_PIPELINE_H_
#define RECLAIM_DRIVER_PIPELINE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "reclaim/transforms/pass_manager.h"

namespace reclaim {

struct PipelineOptions {
  bool strip_frees = false;
  bool checked = false;
  std::vector<std::string> disabled;
};

// The passes that take a module from stage `from` to the explicit stage.
absl::StatusOr<std::vector<Pass>> DefaultPipeline(Stage from, const PipelineOptions& options = {});

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_PIPELINE_H_
