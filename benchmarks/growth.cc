// Runs `reclaim build --emit=c` with a 1 MB stack on each awkward shape, at sizes ten times apart,
// and prints how its time, its memory and its output grow. It fails if one grows over 15 times.
// --only=REGEX chooses shapes, and --print=SIZE prints them instead.
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "re2/re2.h"
#include "reclaim/base/status.h"
#include "reclaim/benchmarks/shapes.h"
#include "reclaim/system/command_line.h"
#include "reclaim/system/files.h"
#include "reclaim/system/litter.h"
#include "reclaim/system/process.h"

namespace reclaim {
namespace {

constexpr double kMaxGrowth = 15;
constexpr std::array<size_t, 3> kSizes = {10'000, 100'000, 1'000'000};

struct Cost {
  double seconds = 0, megabytes = 0, output_megabytes = 0;
};
using Costs = std::array<Cost, kSizes.size()>;

// In a process of its own, since a child's peak memory starts from its parent's.
absl::Status WriteInput(const Shape& shape, size_t size, const std::filesystem::path& path) {
  RECLAIM_ASSIGN_OR_RETURN(
      const ProcessResult made,
      RunProcess({.words = {"/proc/self/exe", absl::StrFormat("--only=^%s$", shape.name),
                            absl::StrFormat("--print=%d", size)},
                  .output = path}));
  return made.status == 0 ? absl::OkStatus() : absl::InternalError("the input could not be made");
}

// The sizes take turns, each gets the same total input, and the mean counts. The fastest run would
// favour the small sizes, since only a short run can fall between the disturbances of a machine.
absl::StatusOr<Costs> Measure(const std::string& driver, const Shape& shape, int rounds) {
  RECLAIM_ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Create());
  const auto input = [&](size_t i) { return folder.path() / absl::StrFormat("in%d.rir", i); };
  const std::filesystem::path output = folder.path() / "out.c";
  for (size_t i = 0; i < kSizes.size(); ++i)
    RECLAIM_RETURN_IF_ERROR(WriteInput(shape, kSizes[i], input(i)));
  Costs costs;
  const size_t total = rounds * kSizes.back();
  for (size_t done = 0; done < total; done += kSizes.front()) {
    for (size_t i = 0; i < kSizes.size(); ++i) {
      if (done % kSizes[i] != kSizes[i] / kSizes.front() / 2 * kSizes.front()) continue;
      RECLAIM_ASSIGN_OR_RETURN(
          const ProcessResult result,
          RunProcess({{driver, "build", "--emit=c", "--jobs=1", input(i), "-o", output}}));
      if (result.status != 0) return absl::InternalError("the build failed");
      const double share = static_cast<double>(kSizes[i]) / static_cast<double>(total);
      costs[i] = {costs[i].seconds + share * result.cpu_seconds,
                  static_cast<double>(result.peak_kilobytes) / 1e3,
                  static_cast<double>(std::filesystem::file_size(output)) / 1e6};
    }
  }
  return costs;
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
    RECLAIM_ASSIGN_OR_RETURN(
        const Costs costs,
        Measure(std::filesystem::absolute(line.Value("--driver")), shape, rounds));
    std::string steps;
    for (size_t i = 1; i < costs.size(); ++i) {
      const double time = costs[i].seconds / costs[i - 1].seconds,
                   memory = costs[i].megabytes / costs[i - 1].megabytes,
                   output = costs[i].output_megabytes / costs[i - 1].output_megabytes;
      absl::StrAppendFormat(&steps, " %.1f, %.1f, %.1f |", time, memory, output);
      holds &= std::max({time, memory, output}) <= kMaxGrowth;
    }
    const Cost& last = costs.back();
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
