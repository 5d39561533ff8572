#ifndef RECLAIM_TOOLS_LEAN_FUZZ_CAMPAIGN_H_
#define RECLAIM_TOOLS_LEAN_FUZZ_CAMPAIGN_H_

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "reclaim/tools/lean_fuzz/comparison.h"

namespace reclaim::lean_fuzz {

struct CampaignOptions {
  Tools tools;
  uint64_t first_seed = 1;
  int programs = 100;
  // How many are built together.
  int batch = 50;
  int jobs = 1;
  // Each failure gets a folder in this one, with its sources and what was built of them.
  std::filesystem::path keep;
  // Told of each failure, and of the counts after each batch. Never called by two threads at once.
  std::function<void(std::string_view)> tell = [](std::string_view) {};
};

struct CampaignReport {
  // How many programs had each verdict.
  std::map<Verdict, int> verdicts;
  // How many of those that agree use each feature.
  std::map<std::string, int> features;
  std::map<std::string, double> cpu_seconds;

  int Count(Verdict verdict) const;
  std::string Counts() const;
  std::string ToString() const;
};

// Compares the programs of consecutive seeds, and goes on after a failure. An error is one of
// the machine, such as a full disk.
absl::StatusOr<CampaignReport> RunCampaign(const CampaignOptions& options);

}  // namespace reclaim::lean_fuzz

#endif  // RECLAIM_TOOLS_LEAN_FUZZ_CAMPAIGN_H_
