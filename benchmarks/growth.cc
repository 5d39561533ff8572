// Runs `reclaim build` on each awkward shape, at sizes ten times apart, and prints how its time,
// its memory and its C grow. It fails if one grows over 15 times. The first table is for
// `--emit=c`, with a 1 MB stack; the second for whole builds from an empty cache, and has the
// shapes of front ends too.
// --table=c or --table=builds chooses one, --only=REGEX chooses shapes, and --print=SIZE prints
// them.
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
#include "reclaim/benchmarks/front_end_shapes.h"
#include "reclaim/benchmarks/shapes.h"
#include "reclaim/system/command_line.h"
#include "reclaim/system/files.h"
#include "reclaim/system/litter.h"
#include "reclaim/system/process.h"

namespace reclaim {
namespace {

constexpr double kMaxGrowth = 15;
using Sizes = std::array<size_t, 3>;

struct Table {
  std::string_view heading;
  Sizes sizes;
  bool is_whole = false;
};

constexpr Table kEmitting = {
    "| Shape | At 10⁶: seconds | MB | MB of C | From 10⁴ to 10⁵: time, memory, C | From 10⁵ to 10⁶ "
    "|",
    {10'000, 100'000, 1'000'000}};
constexpr Table kBuilding = {
    "| Shape | At 10⁵: seconds | MB | MB of C | From 10³ to 10⁴: time, memory, C | From 10⁴ to 10⁵ "
    "|",
    {1000, 10'000, 100'000},
    true};

struct Cost {
  double seconds = 0, megabytes = 0, output_megabytes = 0;
};
using Costs = std::array<Cost, Sizes().size()>;

// In a process of its own, since a child's peak memory starts from its parent's.
absl::Status WriteInput(std::string_view shape, size_t size, const std::filesystem::path& path) {
  RECLAIM_ASSIGN_OR_RETURN(
      const ProcessResult made,
      RunProcess({.words = {"/proc/self/exe", absl::StrFormat("--only=^%s$", shape),
                            absl::StrFormat("--print=%d", size)},
                  .output = path}));
  return made.status == 0 ? absl::OkStatus() : absl::InternalError("the input could not be made");
}

// The sizes take turns, each gets the same total input, and the mean counts. The fastest run would
// favour the small sizes, since only a short run can fall between the disturbances of a machine.
// Whole builds are long enough for three runs of each smaller size.
absl::StatusOr<Costs> Measure(const std::string& driver, std::string_view shape, const Table& table,
                              int rounds) {
  RECLAIM_ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Create());
  const auto input = [&](size_t i) { return folder.path() / absl::StrFormat("in%d.rir", i); };
  const std::filesystem::path output = folder.path() / "out";
  const Sizes runs = table.is_whole ? Sizes{3, 3, 1} : Sizes{100, 10, 1};
  Costs costs;
  for (size_t i = 0; i < costs.size(); ++i)
    RECLAIM_RETURN_IF_ERROR(WriteInput(shape, table.sizes[i], input(i)));
  const auto build = [&](size_t i, const char* emit) -> absl::StatusOr<ProcessResult> {
    RECLAIM_ASSIGN_OR_RETURN(
        const ProcessResult result,
        RunProcess(
            {{driver, "build", emit, "--jobs=1", input(i), "-o", output}, {"RECLAIM_CACHE_MB=0"}}));
    if (result.status != 0) return absl::InternalError("the build failed");
    return result;
  };
  for (size_t turn = 0; turn < rounds * runs[0]; ++turn) {
    for (size_t i = 0; i < costs.size(); ++i) {
      if (const size_t period = runs[0] / runs[i]; turn % period != period / 2) continue;
      RECLAIM_ASSIGN_OR_RETURN(ProcessResult result, build(i, "--emit=c"));
      costs[i].output_megabytes = static_cast<double>(std::filesystem::file_size(output)) / 1e6;
      if (table.is_whole) {
        RECLAIM_ASSIGN_OR_RETURN(result, build(i, "--emit=exe"));
      }
      costs[i].seconds += result.cpu_seconds / static_cast<double>(rounds * runs[i]);
      costs[i].megabytes = static_cast<double>(result.peak_kilobytes) / 1e3;
    }
  }
  return costs;
}

// Gives whether all grow slowly enough.
absl::StatusOr<bool> PrintTable(const std::string& driver,
                                const std::vector<std::string_view>& shapes, const Table& table,
                                int rounds) {
  std::cout << table.heading << "\n|---|--:|--:|--:|--:|--:|\n";
  bool holds = true;
  for (const std::string_view shape : shapes) {
    RECLAIM_ASSIGN_OR_RETURN(const Costs costs, Measure(driver, shape, table, rounds));
    std::string steps;
    for (size_t i = 1; i < costs.size(); ++i) {
      const double time = costs[i].seconds / costs[i - 1].seconds,
                   memory = costs[i].megabytes / costs[i - 1].megabytes,
                   output = costs[i].output_megabytes / costs[i - 1].output_megabytes;
      absl::StrAppendFormat(&steps, " %.1f, %.1f, %.1f |", time, memory, output);
      holds &= std::max({time, memory, output}) <= kMaxGrowth;
    }
    const Cost& last = costs.back();
    std::cout << absl::StrFormat("| %s | %.1f | %.0f | %.1f |%s\n", shape, last.seconds,
                                 last.megabytes, last.output_megabytes, steps)
              << std::flush;
  }
  return holds;
}

absl::StatusOr<bool> Run(const std::vector<std::string>& words) {
  const Flag flags[] = {{"--driver", "FILE", ""},
                        {"--only", "REGEX", ""},
                        {"--table", "NAME", ""},
                        {"--rounds", "N", ""},
                        {"--print", "SIZE", ""}};
  RECLAIM_ASSIGN_OR_RETURN(const CommandLine line, CommandLine::Parse(words, flags));
  size_t size = 0;
  const bool prints = absl::SimpleAtoi(line.Value("--print"), &size);
  std::vector<std::string_view> shapes;
  const auto choose = [&](const auto& shape, size_t instructions_each) {
    if (!RE2::PartialMatch(shape.name, line.Value("--only"))) return;
    shapes.push_back(shape.name);
    if (prints) std::cout << shape.generate(size / instructions_each);
  };
  for (const Shape& shape : AllShapes()) choose(shape, 1);
  const std::vector<std::string_view> awkward_for_us = shapes;
  for (const FrontEndShape& shape : FrontEndShapes()) choose(shape, shape.instructions);
  if (prints) return true;

  int rounds = 0;
  if (!absl::SimpleAtoi(line.Value("--rounds", "1"), &rounds) || rounds < 1)
    return UsageError("--rounds takes a positive number");
  const std::string table = line.Value("--table"),
                    driver = std::filesystem::absolute(line.Value("--driver"));
  if (!table.empty() && table != "c" && table != "builds")
    return UsageError("--table takes c or builds");
  bool emitting_holds = true, building_holds = true;
  if (rlimit usual{}; table != "builds") {
    getrlimit(RLIMIT_STACK, &usual);
    const rlimit small{1 << 20, usual.rlim_max};
    if (setrlimit(RLIMIT_STACK, &small) != 0) return UsageError("cannot limit the stack");
    RECLAIM_ASSIGN_OR_RETURN(emitting_holds, PrintTable(driver, awkward_for_us, kEmitting, rounds));
    setrlimit(RLIMIT_STACK, &usual);
  }
  if (table != "c") {
    RECLAIM_ASSIGN_OR_RETURN(building_holds, PrintTable(driver, shapes, kBuilding, rounds));
  }
  return emitting_holds && building_holds;
}

}  // namespace

}  // namespace reclaim

int main(int argc, char** argv) {
  reclaim::CleanUpOnInterrupt();
  const absl::StatusOr<bool> holds = reclaim::Run({argv + 1, argv + argc});
  if (!holds.ok()) std::cerr << holds.status().message() << "\n";
  return holds.value_or(false) ? 0 : 1;
}
