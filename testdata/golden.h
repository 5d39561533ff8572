#ifndef RECLAIM_TESTDATA_GOLDEN_H_
#define RECLAIM_TESTDATA_GOLDEN_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace reclaim {

// Paths here are relative to the root of the repository, which must be the working directory.
inline constexpr std::string_view kGoldenFolder = "testdata/golden";

struct GoldenFile {
  std::string path;
  std::string text;
};

// The examples, workloads and array cases, sorted.
std::vector<std::string> GoldenPrograms();

// Where the IR and the C of `program` are recorded, in that order.
std::vector<std::string> GoldenPaths(const std::string& program);

// What the default pipeline makes of `program` now. A line stands for each file of the runtime in
// the C, so that an edit of the runtime changes no golden file.
absl::StatusOr<std::vector<GoldenFile>> MakeGoldenFiles(const std::string& program);

}  // namespace reclaim

#endif  // RECLAIM_TESTDATA_GOLDEN_H_
