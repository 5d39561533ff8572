#ifndef RECLAIM_PIPELINE_PIPELINE_H_
#define RECLAIM_PIPELINE_PIPELINE_H_

#include "reclaim/transforms/pass_manager.h"

namespace reclaim {

struct PipelineOptions {
  bool strip_frees = false;
  bool checked = false;
  std::vector<std::string> disabled;
  // Leaves loops in a form that threads can share.
  bool parallel = false;
  // Otherwise only the passes that a back end needs, or that keep a program from growing.
  bool optimizes = true;
};

// The passes that take a module from stage `from` to the explicit stage.
absl::StatusOr<Pipeline> DefaultPipeline(Stage from, const PipelineOptions& options = {});

}  // namespace reclaim

#endif  // RECLAIM_PIPELINE_PIPELINE_H_
