#include "reclaim/tools/lean_fuzz/comparison.h"

#include "absl/strings/str_cat.h"
#include "reclaim/base/status.h"
#include "reclaim/system/files.h"
#include "reclaim/tools/lean_fuzz/layout.h"

namespace reclaim::lean_fuzz {
namespace {

namespace fs = std::filesystem;
using absl::StrCat;

constexpr int kInputs = 4;
constexpr int kSecondsToRun = 10;
constexpr int kSecondsToBuild = 300, kSecondsToBuildEach = 5;
// From here up, a status tells of a timeout or a signal. No program chooses one.
constexpr int kTimedOut = 124;
constexpr size_t kLongestQuote = 2000;

std::string Describe(const Captured& run) {
  return StrCat("status ", run.status, run.status == kTimedOut ? " (out of time)\n" : "\n",
                run.output.substr(0, kLongestQuote), run.errors.empty() ? "" : "and as errors:\n",
                run.errors.substr(0, kLongestQuote));
}

class Comparer {
 public:
  Comparer(const Tools& tools, absl::Span<const Program> programs, const fs::path& folder)
      : tools_(tools), programs_(programs), folder_(folder) {}

  absl::StatusOr<Comparison> Run() && {
    RECLAIM_ASSIGN_OR_RETURN(const Finding built, Build());
    for (const Program& program : programs_) {
      Finding finding = built;
      for (int input = 0; input < kInputs && finding.verdict == Verdict::kAgrees; ++input) {
        RECLAIM_ASSIGN_OR_RETURN(finding, RunBoth(program.seed, input));
      }
      comparison_.findings.push_back(std::move(finding));
    }
    return std::move(comparison_);
  }

 private:
  absl::StatusOr<Captured> Start(const std::string& step, Process process,
                                 const std::vector<std::string>& arguments, int seconds) {
    process.words.insert(process.words.begin(), {"timeout", StrCat(seconds)});
    process.words.insert(process.words.end(), arguments.begin(), arguments.end());
    process.environment.push_back("LEAN_PATH=" + folder_.string());
    process.folder = folder_;
    process.output = folder_ / "output";
    process.errors = folder_ / "errors";
    RECLAIM_ASSIGN_OR_RETURN(const ProcessResult result, RunProcess(process));
    comparison_.cpu_seconds[step] += result.cpu_seconds;
    Captured said{result.status};
    RECLAIM_ASSIGN_OR_RETURN(said.output, ReadFile(process.output));
    RECLAIM_ASSIGN_OR_RETURN(said.errors, ReadFile(process.errors));
    return said;
  }

  // Reclaim imports what Lean compiled for the reference, so only `main` is elaborated twice.
  absl::StatusOr<Finding> Build() {
    struct Step {
      std::string name;
      const Process& tool;
      std::vector<std::string> arguments;
      Verdict on_failure = Verdict::kNoReference;
    };
    std::vector<Step> steps;
    std::vector<std::string> link = {"-O0", "-w", "-o", "by_lean"};
    for (const auto& [name, text] : LayOutModules(programs_)) {
      RECLAIM_RETURN_IF_ERROR(WriteFile(folder_ / (name + ".lean"), text));
      steps.push_back(
          {"lean", tools_.lean, {"-o", name + ".olean", "-c", name + ".c", name + ".lean"}});
      link.push_back(name + ".c");
    }
    steps.push_back({"leanc", tools_.leanc, link});
    steps.push_back({"reclaim",
                     tools_.reclaim_build,
                     {"Main.lean", "-o", "by_reclaim"},
                     Verdict::kReclaimFailsToBuild});
    const int seconds = kSecondsToBuild + kSecondsToBuildEach * static_cast<int>(programs_.size());
    for (const Step& step : steps) {
      RECLAIM_ASSIGN_OR_RETURN(const Captured said,
                               Start(step.name, step.tool, step.arguments, seconds));
      if (said.status != 0)
        return Finding{step.on_failure, StrCat(step.name, " ends with ", Describe(said))};
    }
    return Finding{};
  }

  absl::StatusOr<Finding> RunBoth(uint64_t seed, int input) {
    const std::vector<std::string> arguments = {StrCat(seed), StrCat(seed, ".", input)};
    RECLAIM_ASSIGN_OR_RETURN(const Captured expected,
                             Start("runs", {{"./by_lean"}}, arguments, kSecondsToRun));
    const std::string reference =
        StrCat("./by_lean ", arguments[0], " ", arguments[1], " ends with ", Describe(expected));
    // Every program prints before it can throw, so silence means that none ran.
    if (expected.status >= kTimedOut || expected.output.empty())
      return Finding{Verdict::kNoReference, reference};
    RECLAIM_ASSIGN_OR_RETURN(const Captured actual,
                             Start("runs", {{"./by_reclaim"}}, arguments, kSecondsToRun));
    if (actual.status == expected.status && actual.output == expected.output &&
        actual.errors == expected.errors)
      return Finding{};
    return Finding{Verdict::kDiffers, StrCat(reference, "./by_reclaim with ", Describe(actual))};
  }

  const Tools& tools_;
  const absl::Span<const Program> programs_;
  const fs::path& folder_;
  Comparison comparison_;
};

}  // namespace

absl::StatusOr<Comparison> Compare(const Tools& tools, absl::Span<const Program> programs,
                                   const fs::path& folder) {
  return Comparer(tools, programs, folder).Run();
}

}  // namespace reclaim::lean_fuzz
