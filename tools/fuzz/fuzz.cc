// Runs the differential fuzzer for any length. See docs/testing.md.
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "reclaim/pipeline/faults.h"
#include "reclaim/system/command_line.h"
#include "reclaim/system/litter.h"
#include "reclaim/tools/fuzz/campaign.h"
#include "reclaim/tools/fuzz/generator.h"

int main(int argc, char** argv) {
  reclaim::CleanUpOnInterrupt();
  constexpr reclaim::Flag kFlags[] = {
      {"--seed", "N", "the first seed (1)"},
      {"--programs", "N", "how many to compare (1000)"},
      {"--native", "", "also run them natively, under sanitizers"},
      {"--mutants", "N", "try this many mutants of each on the checker (0)"},
      {"--no-shrink", "", "show a failing program whole"},
      {"--print", "", "only print the program of the seed"}};
  const auto line =
      reclaim::CommandLine::Parse(std::vector<std::string>(argv + 1, argv + argc), kFlags);
  reclaim::CampaignOptions options;
  if (!line.ok() || !absl::SimpleAtoi(line->Value("--seed", "1"), &options.first_seed) ||
      !absl::SimpleAtoi(line->Value("--programs", "1000"), &options.programs) ||
      !absl::SimpleAtoi(line->Value("--mutants", "0"), &options.mutants_per_program)) {
    std::cerr << "Usage: fuzz [FLAGS]\n" << reclaim::CommandLine::Help(kFlags);
    return 1;
  }
  if (line->Has("--print")) {
    std::cout << reclaim::GenerateProgram(options.first_seed);
    return 0;
  }
  options.native = line->Has("--native");
  options.shrink = !line->Has("--no-shrink");
  std::string step;
  reclaim::ReportCrashes();
  const reclaim::FaultScope faults({});
  options.announce = [&](uint64_t seed) {
    reclaim::EnterStep(step = "seed " + std::to_string(seed));
  };
  const absl::StatusOr<reclaim::CampaignReport> report = reclaim::RunCampaign(options);
  std::cout << (report.ok() ? report->ToString() : std::string(report.status().message()) + "\n");
  return report.ok() ? 0 : 1;
}
