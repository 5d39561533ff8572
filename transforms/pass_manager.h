#ifndef RECLAIM_TRANSFORMS_PASS_MANAGER_H_
#define RECLAIM_TRANSFORMS_PASS_MANAGER_H_

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

struct PassRecord {
  std::string_view name;
  Statistics statistics;
  double seconds = 0;

  bool fired() const;
};

struct PassOptions {
  // Otherwise the module is verified only after the last pass.
  bool verify_each = true;
  Remarks* remarks = nullptr;
  // Sees the module after each pass. An error stops the run.
  std::function<absl::Status(const Module&, const PassRecord&)> after_each;
  std::function<void(const Module&, const Pass&)> before_each;
};

// Passes that make work for each other. They run in order, and again while the last round changed
// something. A follow-up, which has `if_fired`, asks for no further round.
struct PassGroup {
  std::string_view name;
  std::vector<Pass> passes;
  // If there are several and they do not suffice, a remark says so.
  int max_rounds = 1;
  // How much of what the group is to remove is left. If given, the group also ends with a round
  // after which no less is left than after the one before, for its passes may change a program for
  // ever to no gain.
  std::function<size_t(const Module&)> work_left;
};

using Pipeline = std::vector<PassGroup>;

// Runs `passes` in order. A pass's own error is passed on; a module that no longer verifies is an
// Internal error that names the pass.
absl::StatusOr<std::vector<PassRecord>> RunPasses(Module& module, absl::Span<const Pass> passes,
                                                  const PassOptions& options = {});
// The same for groups.
absl::StatusOr<std::vector<PassRecord>> RunPipeline(Module& module, const Pipeline& pipeline,
                                                    const PassOptions& options = {});

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_PASS_MANAGER_H_
