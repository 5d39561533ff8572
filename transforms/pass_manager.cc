#include "reclaim/transforms/pass_manager.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <set>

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
  std::map<std::string_view, bool> fired;
  // The passes that have found nothing to do in the module as it is.
  std::set<std::string_view> idle;
  const auto verify = [&]() -> absl::Status {
    const absl::Status status = Verify(module);
    if (status.ok()) return status;
    return absl::InternalError(absl::StrCat("the module does not verify after the pass `",
                                            records.back().name, "`:\n", status.message()));
  };
  for (const Pass& pass : passes) {
    const bool is_due =
        pass.if_fired.empty() ||
        std::ranges::any_of(pass.if_fired, [&](std::string_view name) { return fired[name]; });
    fired[pass.name] = false;
    if (!is_due || (pass.waits_for_change && idle.contains(pass.name))) continue;
    const auto start = std::chrono::steady_clock::now();
    RECLAIM_ASSIGN_OR_RETURN(Statistics statistics, pass.run(module, options.remarks));
    records.push_back(
        {pass.name, std::move(statistics),
         std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()});
    fired[pass.name] = records.back().fired();
    idle.insert(pass.name);
    if (fired[pass.name]) idle.clear();
    if (options.verify_each) RECLAIM_RETURN_IF_ERROR(verify());
    if (options.after_each) RECLAIM_RETURN_IF_ERROR(options.after_each(module, records.back()));
  }
  if (!options.verify_each && !records.empty()) RECLAIM_RETURN_IF_ERROR(verify());
  return records;
}

}  // namespace reclaim
