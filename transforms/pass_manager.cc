#include "reclaim/transforms/pass_manager.h"

#include <chrono>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/verifier.h"

namespace reclaim {
namespace {

class Runner {
 public:
  Runner(Module& module, const PassOptions& options) : module_(module), options_(options) {}

  // Gives whether a pass other than a follow-up fired.
  absl::StatusOr<bool> RunRound(absl::Span<const Pass> passes) {
    bool progress = false;
    for (const Pass& pass : passes) {
      const bool is_due =
          pass.if_fired.empty() ||
          std::ranges::any_of(pass.if_fired, [&](std::string_view name) { return fired_[name]; });
      fired_[pass.name] = false;
      if (!is_due || (pass.waits_for_change && idle_.contains(pass.name))) continue;
      RECLAIM_RETURN_IF_ERROR(Run(pass));
      progress |= pass.if_fired.empty() && fired_[pass.name];
    }
    return progress;
  }

  absl::StatusOr<std::vector<PassRecord>> Finish() && {
    if (!options_.verify_each && !records_.empty()) RECLAIM_RETURN_IF_ERROR(VerifyLatest());
    return std::move(records_);
  }

 private:
  absl::Status Run(const Pass& pass) {
    if (options_.before_each) options_.before_each(module_, pass);
    const size_t earlier_remarks = options_.remarks != nullptr ? options_.remarks->size() : 0;
    const auto start = std::chrono::steady_clock::now();
    RECLAIM_ASSIGN_OR_RETURN(Statistics statistics, pass.run(module_, options_.remarks));
    records_.push_back(
        {pass.name, std::move(statistics),
         std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()});
    if (options_.remarks != nullptr) DropRepeatedLimits(*options_.remarks, earlier_remarks);
    fired_[pass.name] = records_.back().fired();
    idle_.insert(pass.name);
    if (fired_[pass.name]) idle_.clear();
    if (options_.verify_each) RECLAIM_RETURN_IF_ERROR(VerifyLatest());
    return options_.after_each ? options_.after_each(module_, records_.back()) : absl::OkStatus();
  }

  // A pass meets the same limit in every round.
  void DropRepeatedLimits(Remarks& remarks, size_t first) {
    Remarks fresh(std::make_move_iterator(remarks.begin() + first),
                  std::make_move_iterator(remarks.end()));
    remarks.resize(first);
    for (Remark& remark : fresh) {
      if (remark.topic != Remark::Topic::kLimit ||
          limits_.emplace(remark.location, remark.message).second)
        remarks.push_back(std::move(remark));
    }
  }

  absl::Status VerifyLatest() const {
    const absl::Status status = Verify(module_);
    if (status.ok()) return status;
    return absl::InternalError(absl::StrCat("the module does not verify after the pass `",
                                            records_.back().name, "`:\n", status.message()));
  }

  Module& module_;
  const PassOptions& options_;
  std::vector<PassRecord> records_;
  std::map<std::string_view, bool> fired_;
  // The passes that have found nothing to do in the module as it is.
  std::set<std::string_view> idle_;
  std::set<std::pair<Location, std::string>> limits_;
};

}  // namespace

bool PassRecord::fired() const {
  return std::ranges::any_of(statistics, [](const auto& count) { return count.second != 0; });
}

absl::StatusOr<std::vector<PassRecord>> RunPasses(Module& module, absl::Span<const Pass> passes,
                                                  const PassOptions& options) {
  Runner runner(module, options);
  RECLAIM_RETURN_IF_ERROR(runner.RunRound(passes).status());
  return std::move(runner).Finish();
}

absl::StatusOr<std::vector<PassRecord>> RunPipeline(Module& module, const Pipeline& pipeline,
                                                    const PassOptions& options) {
  Runner runner(module, options);
  for (const PassGroup& group : pipeline) {
    bool progress = true;
    size_t left = SIZE_MAX;
    for (int round = 0; progress && round < group.max_rounds; ++round) {
      RECLAIM_ASSIGN_OR_RETURN(progress, runner.RunRound(group.passes));
      if (progress && group.work_left) {
        const size_t earlier = std::exchange(left, group.work_left(module));
        progress = left < earlier;
      }
    }
    if (progress && group.max_rounds > 1) {
      SayLimit(options.remarks, {}, "the group `", group.name,
               "` still made changes in the last of its ", group.max_rounds, " rounds");
    }
  }
  return std::move(runner).Finish();
}

}  // namespace reclaim
