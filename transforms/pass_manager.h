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
#include "reclaim/ir/remark.h"

namespace reclaim {

// What a pass did, as named counts.
using Statistics = std::vector<std::pair<std::string_view, int64_t>>;

struct Pass {
  std::string_view name;
  std::string_view summary;
  // `remarks` may be null.
  std::function<absl::StatusOr<Statistics>(Module& module, Remarks* remarks)> run;
  // No back end can do without it.
  bool required = false;
  // If there are any, it runs only if one of these did something, the last time that it was due.
  std::vector<std::string_view> if_fired;
  // If it did nothing the last time, it runs again only after some other pass has fired.
  bool waits_for_change = false;
};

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
};

// Runs `passes` in order. A pass's own error is passed on; a module that no longer verifies is an
// Internal error that names the pass.
absl::StatusOr<std::vector<PassRecord>> RunPasses(Module& module, absl::Span<const Pass> passes,
                                                  const PassOptions& options = {});

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_PASS_MANAGER_H_
