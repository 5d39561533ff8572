#ifndef RECLAIM_IR_PASS_H_
#define RECLAIM_IR_PASS_H_

#include <functional>
#include <type_traits>
#include <utility>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

// What a pass did, as named counts.
using Statistics = std::vector<std::pair<std::string_view, int64_t>>;

// A transform, as it describes itself to a pass manager.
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
  // The stages that it accepts.
  Stage first_stage = Stage::kOpen, last_stage = Stage::kExplicit;
};

inline absl::Status RequireStage(const Module& module, const Pass& pass) {
  return RequireStage(module, pass.name, pass.first_stage, pass.last_stage);
}

// Completes `pass` with a function of the module, and perhaps of the remarks, that gives `Stats`.
template <typename Stats, typename Run>
Pass DescribePass(Pass pass, Run run,
                  std::vector<std::pair<std::string_view, int64_t Stats::*>> counts) {
  pass.run = [run, counts = std::move(counts)](Module& module,
                                               Remarks* remarks) -> absl::StatusOr<Statistics> {
    absl::StatusOr<Stats> stats;
    if constexpr (std::is_invocable_v<Run, Module&>) {
      stats = run(module);
    } else {
      stats = run(module, remarks);
    }
    if (!stats.ok()) return stats.status();
    Statistics statistics;
    for (const auto& [counter, member] : counts) statistics.emplace_back(counter, (*stats).*member);
    return statistics;
  };
  return pass;
}

}  // namespace reclaim

#endif  // RECLAIM_IR_PASS_H_
