#ifndef RECLAIM_TOOLS_LEAN_FUZZ_COMPARISON_H_
#define RECLAIM_TOOLS_LEAN_FUZZ_COMPARISON_H_

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "reclaim/system/process.h"
#include "reclaim/tools/lean_fuzz/generator.h"

namespace reclaim::lean_fuzz {

// How each is started, before its arguments.
struct Tools {
  Process lean, leanc, reclaim_build;
};

enum class Verdict : uint8_t {
  kAgrees,
  kDiffers,
  kReclaimFailsToBuild,
  // Lean refuses the program, or its own build of it crashes or does not end.
  kNoReference,
};

struct Finding {
  Verdict verdict = Verdict::kAgrees;
  std::string details;
};

struct Comparison {
  // One for each program. A build that fails does so for all.
  std::vector<Finding> findings;
  // By step.
  std::map<std::string, double> cpu_seconds;
};

// Builds the programs together in `folder`, as `by_lean` and as `by_reclaim`, and runs each on a
// few inputs. Output, errors and exit status must be the same.
absl::StatusOr<Comparison> Compare(const Tools& tools, absl::Span<const Program> programs,
                                   const std::filesystem::path& folder);

}  // namespace reclaim::lean_fuzz

#endif  // RECLAIM_TOOLS_LEAN_FUZZ_COMPARISON_H_
