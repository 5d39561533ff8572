#include "reclaim/driver/pipeline.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "reclaim/analysis/holdings.h"
#include "reclaim/base/status.h"
#include "reclaim/driver/passes.h"

namespace reclaim {
namespace {

// A variable in memory holds its value until it is overwritten, which a destructor would show.
Pass OnlyForDestructors(Pass pass) {
  pass.run = [run = pass.run](Module& module, Remarks* remarks) -> absl::StatusOr<Statistics> {
    if (DestructorHolders(module).empty()) return Statistics();
    return run(module, remarks);
  };
  return pass;
}

class Schedule {
 public:
  explicit Schedule(const PipelineOptions& options) : options_(options) {}

  void Add(std::string_view names, const std::vector<std::string_view>& if_fired = {}) {
    for (const std::string_view name : absl::StrSplit(names, ' ')) {
      const bool is_disabled = std::ranges::count(options_.disabled, name) > 0;
      if (is_disabled && name != "construct-ssa") continue;
      const Pass& pass = *std::ranges::find(AllPasses(), name, &Pass::name);
      passes.push_back(is_disabled ? OnlyForDestructors(pass) : pass);
      passes.back().if_fired = if_fired;
      // `simplify` also tidies up after changes that no pass counts, such as demoted tail calls.
      passes.back().waits_for_change = name != "simplify";
    }
  }

  void AddInlining() {
    Add("inline-calls");
    Add("remove-dead-functions simplify", {"inline-calls"});
    Add("thread-jumps");
    Add("construct-ssa simplify", {"thread-jumps"});
    Add("loop-tail-calls");
  }

  // Each round removes one level of nesting.
  void AddUnboxing(int rounds) {
    std::vector<std::string_view> if_fired;
    for (int round = 0; round < rounds; ++round) {
      Add("unbox-results", if_fired);
      Add("remove-dead-functions simplify", {"unbox-results"});
      Add("unbox-params", if_fired);
      Add("simplify", {"unbox-params"});
      if_fired = {"unbox-results", "unbox-params"};
      Add("thread-jumps", if_fired);
      Add("construct-ssa simplify", {"thread-jumps"});
    }
  }

  void AddClosedStage() {
    Add("remove-dead-functions simplify construct-ssa hoist-closed-calls loop-tail-calls");
    for (int round = 0; round < 2; ++round) {
      AddInlining();
      Add("specialize-calls");
      Add("simplify remove-dead-functions loop-tail-calls", {"specialize-calls"});
    }
    AddInlining();
    Add("prune-signatures sink-constructors");
    AddUnboxing(7);
    Add("prune-signatures");
    AddInlining();
    AddUnboxing(2);
    Add("simplify sink-constructors remove-bounds-checks");
    Add("simplify", {"remove-bounds-checks"});
    Add("loop-under-constructors loop-tail-calls hoist-closed-terms make-constants "
        "remove-dead-functions bufferize");
  }

  std::vector<Pass> passes;

 private:
  const PipelineOptions& options_;
};

}  // namespace

absl::StatusOr<std::vector<Pass>> DefaultPipeline(Stage from, const PipelineOptions& options) {
  RECLAIM_ASSIGN_OR_RETURN(const std::vector<Pass> disabled, PassesNamed(options.disabled));
  for (const Pass& pass : disabled) {
    if (pass.required)
      return absl::InvalidArgumentError(
          absl::StrCat("error: the pass `", pass.name, "` cannot be disabled"));
  }
  Schedule schedule(options);
  if (options.strip_frees) schedule.Add("strip-frees");
  if (options.checked) schedule.Add("insert-checks");
  if (from == Stage::kOpen) schedule.Add("construct-ssa convert-closures");
  if (from <= Stage::kClosed) schedule.AddClosedStage();
  if (from <= Stage::kBuffered) {
    schedule.Add(
        "free-statically infer-borrows hoist-allocations coalesce-arrays remove-bounds-checks "
        "sink-allocations reuse-blocks allocate-on-stack");
    schedule.Add(
        "remove-dead-functions count-references specialize-drops reuse-cells infer-uniqueness");
  }
  return std::move(schedule.passes);
}

}  // namespace reclaim
