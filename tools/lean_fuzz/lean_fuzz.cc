// Compares Reclaim with Lean's own build on random Lean programs. See docs/testing.md.
#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "reclaim/base/status.h"
#include "reclaim/system/command_line.h"
#include "reclaim/system/files.h"
#include "reclaim/system/litter.h"
#include "reclaim/toolchains/lean/lean_toolchain.h"
#include "reclaim/tools/lean_fuzz/campaign.h"
#include "reclaim/tools/lean_fuzz/layout.h"

namespace reclaim::lean_fuzz {
namespace {

namespace fs = std::filesystem;

constexpr Flag kFlags[] = {
    {"--seed", "N", "the first seed (1)"},
    {"--programs", "N", "how many to compare (100)"},
    {"--batch", "N", "how many to build together (50)"},
    {"--jobs", "N", "how many batches at a time (the number of cores)"},
    {"--reclaim", "PATH", "the driver to test (the one that Bazel built)"},
    {"--lean", "PATH", "Lean's executable (the `lean` on PATH)"},
    {"--keep", "FOLDER", "where failures are kept (lean_fuzz among the temporary files)"},
    {"--print", "", "only print the program of the seed, as one file"}};

// `bazel run` starts us in another folder than the user's.
fs::path UsersPath(const std::string& path) {
  return fs::absolute(fs::path(EnvironmentVariable("BUILD_WORKING_DIRECTORY")) / path);
}

// Gives whether all agree.
absl::StatusOr<bool> Run(const std::vector<std::string>& words) {
  const absl::StatusOr<CommandLine> line = CommandLine::Parse(words, kFlags);
  CampaignOptions options;
  if (!line.ok() || !line->files.empty() ||
      !absl::SimpleAtoi(line->Value("--seed", "1"), &options.first_seed) ||
      !absl::SimpleAtoi(line->Value("--programs", "100"), &options.programs) ||
      !absl::SimpleAtoi(line->Value("--batch", "50"), &options.batch) || options.programs < 1 ||
      options.batch < 1)
    return absl::InvalidArgumentError("Usage: lean_fuzz [FLAGS]\n" + CommandLine::Help(kFlags));
  if (line->Has("--print")) {
    std::cout << LayOutFile(GenerateProgram(options.first_seed));
    return true;
  }
  RECLAIM_ASSIGN_OR_RETURN(options.jobs, Jobs(*line));
  options.keep = UsersPath(line->Value("--keep", (FolderForTemporaries() / "lean_fuzz").string()));
  const fs::path driver =
      line->Has("--reclaim") ? UsersPath(line->Value("--reclaim")) : fs::absolute("driver/reclaim");
  if (!fs::is_regular_file(driver))
    return UsageError("there is no " + driver.string() + "; name the driver with --reclaim");
  RECLAIM_ASSIGN_OR_RETURN(const LeanToolchain lean,
                           LeanToolchain::Find(line->Value("--lean", "lean")));
  // Exports that are never needed again stay out of the user's cache.
  RECLAIM_ASSIGN_OR_RETURN(const TemporaryFolder cache, TemporaryFolder::Create());
  options.tools = {lean.Tool("lean", {}), lean.Tool("leanc", {})};
  options.tools.reclaim_build = {{driver, "build", "--lean", lean.prefix() / "bin/lean"},
                                 {"RECLAIM_CACHE=" + cache.path().string()}};
  options.tell = [](std::string_view text) { std::cout << text << std::flush; };
  RECLAIM_ASSIGN_OR_RETURN(const CampaignReport report, RunCampaign(options));
  std::cout << report.ToString();
  return report.Count(Verdict::kAgrees) == options.programs;
}

}  // namespace
}  // namespace reclaim::lean_fuzz

int main(int argc, char** argv) {
  reclaim::CleanUpOnInterrupt();
  const absl::StatusOr<bool> agree = reclaim::lean_fuzz::Run({argv + 1, argv + argc});
  if (!agree.ok()) std::cerr << agree.status().message() << "\n";
  return agree.value_or(false) ? 0 : 1;
}
