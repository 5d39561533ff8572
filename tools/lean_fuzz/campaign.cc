#include "reclaim/tools/lean_fuzz/campaign.h"

#include <algorithm>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/parallel.h"
#include "reclaim/system/files.h"

namespace reclaim::lean_fuzz {
namespace {

namespace fs = std::filesystem;
using absl::StrCat;
using Programs = absl::Span<const Program>;

std::string_view Headline(Verdict verdict) {
  return verdict == Verdict::kDiffers ? "Reclaim's build differs from Lean's"
         : verdict == Verdict::kReclaimFailsToBuild
             ? "Reclaim fails to build it"
             : "the generator is wrong, or Lean is: Lean's own build fails";
}

// Programs that were built together.
struct Trial {
  Programs programs;
  TemporaryFolder folder;
  std::vector<Finding> findings;
};

class Campaign {
 public:
  explicit Campaign(const CampaignOptions& options) : options_(options) {}

  absl::StatusOr<CampaignReport> Run() && {
    const int batches = (options_.programs + options_.batch - 1) / options_.batch;
    ParallelFor(batches, options_.jobs, [&](size_t index) {
      if (const std::lock_guard lock(mutex_); !status_.ok()) return;
      const int start = static_cast<int>(index) * options_.batch;
      std::vector<Program> programs;
      for (int i = start; i < std::min(start + options_.batch, options_.programs); ++i)
        programs.push_back(GenerateProgram(options_.first_seed + i));
      const absl::Status status = JudgeBatch(programs);
      const std::lock_guard lock(mutex_);
      status_.Update(status);
      options_.tell(report_.Counts());
    });
    RECLAIM_RETURN_IF_ERROR(status_);
    return std::move(report_);
  }

 private:
  absl::StatusOr<Trial> Try(Programs programs) {
    RECLAIM_ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Create());
    RECLAIM_ASSIGN_OR_RETURN(Comparison comparison,
                             Compare(options_.tools, programs, folder.path()));
    const std::lock_guard lock(mutex_);
    for (const auto& [step, seconds] : comparison.cpu_seconds) report_.cpu_seconds[step] += seconds;
    return Trial{programs, std::move(folder), std::move(comparison.findings)};
  }

  // One program can spoil a build, or the start of every run. So a trial in which none agrees is
  // halved, and other failures are tried again alone.
  absl::Status JudgeBatch(Programs programs) {
    std::vector<Trial> pending;
    RECLAIM_ASSIGN_OR_RETURN(Trial whole, Try(programs));
    pending.push_back(std::move(whole));
    while (!pending.empty()) {
      const Trial trial = std::move(pending.back());
      pending.pop_back();
      const size_t size = trial.programs.size();
      if (size == 1 || std::ranges::any_of(trial.findings, Agrees)) {
        for (size_t i = 0; i < size; ++i) RECLAIM_RETURN_IF_ERROR(Judge(trial, i));
        continue;
      }
      RECLAIM_ASSIGN_OR_RETURN(Trial first, Try(trial.programs.first(size / 2)));
      RECLAIM_ASSIGN_OR_RETURN(Trial second, Try(trial.programs.subspan(size / 2)));
      if (std::ranges::all_of(first.findings, Agrees) &&
          std::ranges::all_of(second.findings, Agrees)) {
        RECLAIM_RETURN_IF_ERROR(Fail(trial, 0, trial.programs));
        continue;
      }
      pending.push_back(std::move(second));
      pending.push_back(std::move(first));
    }
    return absl::OkStatus();
  }

  static bool Agrees(const Finding& finding) { return finding.verdict == Verdict::kAgrees; }

  absl::Status Judge(const Trial& trial, size_t index) {
    const Programs program = trial.programs.subspan(index, 1);
    if (Agrees(trial.findings[index])) {
      const std::lock_guard lock(mutex_);
      ++report_.verdicts[Verdict::kAgrees];
      for (const std::string& feature : program[0].features) ++report_.features[feature];
      return absl::OkStatus();
    }
    if (trial.programs.size() > 1) {
      RECLAIM_ASSIGN_OR_RETURN(const Trial alone, Try(program));
      if (!Agrees(alone.findings[0])) return Fail(alone, 0, program);
    }
    // The whole program is optimised as one, so a fault may need the others.
    return Fail(trial, index, program);
  }

  // Counts the finding against the `blamed`, and keeps the trial that shows it.
  absl::Status Fail(const Trial& trial, size_t index, Programs blamed) {
    const Finding& finding = trial.findings[index];
    const fs::path kept = options_.keep / StrCat("seed-", blamed[0].seed);
    std::error_code error;
    fs::create_directories(kept, error);
    if (!error) {
      fs::copy(trial.folder.path(), kept,
               fs::copy_options::recursive | fs::copy_options::overwrite_existing, error);
    }
    if (error) return FileError("write", kept, error.value());
    const size_t size = trial.programs.size();
    const std::lock_guard lock(mutex_);
    report_.verdicts[finding.verdict] += static_cast<int>(blamed.size());
    options_.tell(StrCat("seed ", blamed[0].seed, size > 1 ? ", only among others: " : ": ",
                         Headline(finding.verdict), "\n", finding.details, "Kept in ",
                         kept.string(), ". To reproduce: lean_fuzz --seed=", trial.programs[0].seed,
                         " --programs=", size, " --batch=", size, "\n"));
    return absl::OkStatus();
  }

  const CampaignOptions& options_;
  std::mutex mutex_;
  CampaignReport report_;
  absl::Status status_;
};

}  // namespace

int CampaignReport::Count(Verdict verdict) const {
  return verdicts.contains(verdict) ? verdicts.at(verdict) : 0;
}

std::string CampaignReport::Counts() const {
  return absl::StrFormat(
      "%d programs agree; %d differ; Reclaim fails to build %d; Lean's own build fails for %d\n",
      Count(Verdict::kAgrees), Count(Verdict::kDiffers), Count(Verdict::kReclaimFailsToBuild),
      Count(Verdict::kNoReference));
}

std::string CampaignReport::ToString() const {
  std::string text = "Of those that agree, so many use:\n";
  for (const auto& [feature, count] : features)
    absl::StrAppendFormat(&text, "  %-32s %6d\n", feature, count);
  int programs = 0;
  for (const auto& [verdict, count] : verdicts) programs += count;
  double total = 0;
  text += "CPU seconds for each program:";
  for (const auto& [step, seconds] : cpu_seconds) {
    absl::StrAppendFormat(&text, " %s %.2f,", step, seconds / programs);
    total += seconds;
  }
  return absl::StrFormat("%s in all %.2f\n%s", text, total / programs, Counts());
}

absl::StatusOr<CampaignReport> RunCampaign(const CampaignOptions& options) {
  return Campaign(options).Run();
}

}  // namespace reclaim::lean_fuzz
