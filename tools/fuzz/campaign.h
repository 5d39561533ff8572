#ifndef RECLAIM_TOOLS_FUZZ_CAMPAIGN_H_
#define RECLAIM_TOOLS_FUZZ_CAMPAIGN_H_

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "reclaim/tools/fuzz/mutants.h"

namespace reclaim {

struct CampaignOptions {
  uint64_t first_seed = 1;
  // Seeds are tried until this many programs could be compared.
  int64_t programs = 100;
  bool native = false;
  int mutants_per_program = 0;
  bool shrink = true;
  // Told of each seed before it is tried.
  std::function<void(uint64_t)> announce = [](uint64_t) {};
};

struct CampaignReport {
  int64_t compared = 0;
  int64_t trapped = 0;
  int64_t with_destructors = 0;
  int64_t too_long = 0;
  // In how many programs each pass changed something.
  std::map<std::string_view, int64_t> fired;
  MutantCounts mutants;

  std::string ToString() const;
};

// Generates programs and compares them across passes. The error holds the seed, what went wrong,
// and the program, cut down.
absl::StatusOr<CampaignReport> RunCampaign(const CampaignOptions& options);

}  // namespace reclaim

#endif  // RECLAIM_TOOLS_FUZZ_CAMPAIGN_H_
