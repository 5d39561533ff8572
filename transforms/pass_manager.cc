#include "reclaim/transforms/pass_manager.h"

#include <algorithm>
#include <chrono>

#include "absl/strings/str_cat.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/verifier.h"

namespace reclaim {
bool PassRecord::fired() const {
  return std::ranges::any_of(statistics, [](const auto& count) { return count.second != 0; });
}

absl::StatusOr<std::vector<PassRecord>> RunPasses(Module& module, absl::Span<const Pass> passes,
                                                  const PassOptions& options) {
  std::vector<PassRecord> records;
  for (const Pass& pass : passes) {
    const auto start = std::chrono::steady_clock::now();
    RECLAIM_ASSIGN_OR_RETURN(Statistics statistics, pass.run(module, options.remarks));
    records.push_back(
        {pass.name, std::move(statistics),
         std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()});
    if (options.verify_each || &pass == &passes.back()) {
      if (const absl::Status status = Verify(module); !status.ok()) {
        return absl::InternalError(absl::StrCat("the module does not verify after the pass `",
                                                pass.name, "`:\n", status.message()));
      }
    }
    if (options.after_each) RECLAIM_RETURN_IF_ERROR(options.after_each(module, records.back()));
  }
  return records;
}

}  // namespace reclaim
