#ifndef RECLAIM_BENCHMARKS_LEAN_CONTEST_H_
#define RECLAIM_BENCHMARKS_LEAN_CONTEST_H_

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "reclaim/benchmarks/contest.h"

namespace reclaim {

// Official builds of Lean allocate with mimalloc, and some others with the system's malloc. This is
// the setting that preloads it, or nothing if it is not installed.
std::string PreloadMimalloc();

// Builds one Lean program with Reclaim and with Lean's own back end, both with the compiler that CC
// names. The notes are their allocations from the start of `main`, and the ratio of those.
absl::StatusOr<Contest> PrepareLeanContest(const std::filesystem::path& program,
                                           const std::string& driver,
                                           const std::string& disabled_passes,
                                           const std::filesystem::path& folder,
                                           double& allocation_ratio);

}  // namespace reclaim

#endif  // RECLAIM_BENCHMARKS_LEAN_CONTEST_H_
