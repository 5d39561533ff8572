// Runs `reclaim build --emit=c` with a 1 MB stack on each awkward shape, at sizes ten times apart,
// and prints how its time, its memory and its output grow. It fails if one grows over 15 times.
// --only=REGEX chooses shapes, and --print=SIZE prints them instead.
#include <sys/resource.h>

#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "re2/re2.h"
#include "reclaim/base/status.h"
#include "reclaim/benchmarks/shapes.h"
#include "reclaim/driver/files.h"
#include "reclaim/driver/flags.h"
#include "reclaim/driver/litter.h"
#include "reclaim/driver/process.h"

namespace reclaim {
namespace {

constexpr double kMaxGrowth = 15;

struct Cost {
  double seconds = 1e9, megabytes = 0, output_megabytes = 0;
};

absl::StatusOr<Cost> Measure(const std::string& driver, const Shape& shape, size_t size,
                             int rounds) {
  RECLAIM_ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Create());
  const std::filesystem::path input = folder.path() / "in.rir", output = folder.path() / "out.c";
  // In a process of its own, since a child's peak memory starts from its parent's.
  RECLAIM_ASSIGN_OR_RETURN(
      const ProcessResult made,
      RunProcess({.words = {"/proc/self/exe", absl::StrFormat("--only=^%s$", shape.name),
                            absl::StrFormat("--print=%d", size)},
                  .output = input}));
  if (made.status != 0) return absl::InternalError("the input could not be made");
  Cost least;
  for (int round = 0; round < rounds; ++round) {
    RECLAIM_ASSIGN_OR_RETURN(
        const ProcessResult result,
        RunProcess({{driver, "build", "--emit=c", "--jobs=1", input, "-o", output}}));
    if (result.status != 0) return absl::InternalError("the build failed");
    least = {std::min(least.seconds, result.cpu_seconds),
             static_cast<double>(result.peak_kilobytes) / 1e3,
             static_cast<double>(std::filesystem::file_size(output)) / 1e6};
  }
  return least;
}

absl::StatusOr<bool> Run(const std::vector<std::string>& words) {
  const Flag flags[] = {{"--driver", "FILE", ""},
                        {"--only", "REGEX", ""},
                        {"--rounds", "N", ""},
                        {"--print", "SIZE", ""}};
  RECLAIM_ASSIGN_OR_RETURN(const CommandLine line, CommandLine::Parse(words, flags));
  std::vector<Shape> shapes;
  std::ranges::copy_if(AllShapes(), std::back_inserter(shapes), [&](const Shape& shape) {
    return RE2::PartialMatch(shape.name, line.Value("--only"));
  });
  if (size_t size = 0; absl::SimpleAtoi(line.Value("--print"), &size)) {
    for (const Shape& shape : shapes) std::cout << shape.generate(size);
    return true;
  }
  int rounds = 0;
  if (!absl::SimpleAtoi(line.Value("--rounds", "3"), &rounds) || rounds < 1)
    return UsageError("--rounds takes a positive number");
  const rlimit stack{1 << 20, 1 << 20};
  if (setrlimit(RLIMIT_STACK, &stack) != 0) return UsageError("cannot limit the stack");
  std::cout << "| Shape | At 10⁶: seconds | MB | MB of C | From 10⁴ to 10⁵: time, memory, C | From "
               "10⁵ to 10⁶ |\n|---|--:|--:|--:|--:|--:|\n";
  bool holds = true;
  for (const Shape& shape : shapes) {
    Cost last;
    std::string steps;
    for (const size_t size : {10'000, 100'000, 1'000'000}) {
      RECLAIM_ASSIGN_OR_RETURN(
          const Cost cost,
          Measure(std::filesystem::absolute(line.Value("--driver")), shape, size, rounds));
      if (last.megabytes > 0) {
        const double time = cost.seconds / last.seconds, memory = cost.megabytes / last.megabytes,
                     output = cost.output_megabytes / last.output_megabytes;
        absl::StrAppendFormat(&steps, " %.1f, %.1f, %.1f |", time, memory, output);
        holds &= std::max({time, memory, output}) <= kMaxGrowth;
      }
      last = cost;
    }
    std::cout << absl::StrFormat("| %s | %.1f | %.0f | %.1f |%s\n", shape.name, last.seconds,
                                 last.megabytes, last.output_megabytes, steps)
              << std::flush;
  }
  return holds;
}

}  // namespace

}  // namespace reclaim

int main(int argc, char** argv) {
  reclaim::CleanUpOnInterrupt();
  const absl::StatusOr<bool> holds = reclaim::Run({argv + 1, argv + argc});
  if (!holds.ok()) std::cerr << holds.status().message() << "\n";
  return holds.value_or(false) ? 0 : 1;
}
