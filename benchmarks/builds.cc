// Prints the CPU time of `reclaim build`, with the C compiler, for each shape that front ends emit:
// from an empty cache, and then as a share of that unchanged, after an edit, and with -O0.
// With --unit=FILE, times are in units of ten runs of `cc -O2 FILE`, which take turns with the
// builds.
#include <array>
#include <iostream>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "re2/re2.h"
#include "reclaim/base/status.h"
#include "reclaim/benchmarks/front_end_shapes.h"
#include "reclaim/system/command_line.h"
#include "reclaim/system/files.h"
#include "reclaim/system/litter.h"
#include "reclaim/system/process.h"

namespace reclaim {
namespace {

namespace fs = std::filesystem;

constexpr int kRunsInAUnit = 10;

absl::StatusOr<double> Seconds(const Process& process) {
  RECLAIM_ASSIGN_OR_RETURN(const ProcessResult result, RunProcess(process));
  if (result.status != 0) return absl::InternalError(process.words[0] + " failed");
  return result.cpu_seconds;
}

// A line is added at the top, and one number in the middle changes.
std::string Edited(std::string text) {
  std::string_view digits;
  if (RE2::PartialMatch(std::string_view(text).substr(text.size() / 2),
                        R"((?:[-+*,] |Cons\()(\d+)\b)", &digits))
    text.insert(digits.data() - text.data(), "7");
  return text.insert(text.find('\n'), "\n// edited");
}

enum Step : uint8_t { kUnit, kCold, kUnchanged, kEdited, kUnoptimised, kNumSteps };
using Times = std::array<double, kNumSteps>;

absl::Status AddRound(const std::string& driver, const std::string& unit, const std::string& text,
                      Times& times) {
  RECLAIM_ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Create());
  const fs::path input = folder.path() / "in.rir", output = folder.path() / "out";
  for (const Step step : {kCold, kUnchanged, kEdited, kUnoptimised}) {
    RECLAIM_RETURN_IF_ERROR(WriteFile(input, step == kEdited ? Edited(text) : text));
    Process build{
        {driver, "build", input, "-o", output},
        {"RECLAIM_CACHE=" + (folder.path() / (step == kUnoptimised ? "other" : "cache")).string()}};
    if (step == kUnoptimised) build.words.emplace_back("-O0");
    RECLAIM_ASSIGN_OR_RETURN(const double seconds, Seconds(build));
    times[step] += seconds;
  }
  for (int run = 0; run < kRunsInAUnit && !unit.empty(); ++run) {
    RECLAIM_ASSIGN_OR_RETURN(const double seconds, Seconds({{"cc", "-O2", unit, "-o", output}}));
    times[kUnit] += seconds;
  }
  return absl::OkStatus();
}

absl::Status Run(const std::vector<std::string>& words) {
  const Flag flags[] = {{"--driver", "FILE", ""},
                        {"--only", "REGEX", ""},
                        {"--rounds", "N", ""},
                        {"--unit", "FILE", ""}};
  RECLAIM_ASSIGN_OR_RETURN(const CommandLine line, CommandLine::Parse(words, flags));
  int rounds = 0;
  if (!absl::SimpleAtoi(line.Value("--rounds", "3"), &rounds) || rounds < 1)
    return UsageError("--rounds takes a positive number");
  const std::string unit = line.Value("--unit");
  std::cout << "| Shape | Count | Cold, in " << (unit.empty() ? "seconds" : "units")
            << " | Unchanged | After an edit | Cold with `-O0` |\n|---|--:|--:|--:|--:|--:|\n";
  for (const FrontEndShape& shape : FrontEndShapes()) {
    if (!RE2::PartialMatch(shape.name, line.Value("--only"))) continue;
    Times times{};
    for (int round = 0; round < rounds; ++round)
      RECLAIM_RETURN_IF_ERROR(AddRound(fs::absolute(line.Value("--driver")), unit,
                                       shape.generate(shape.usual_count), times));
    std::cout << absl::StrFormat("| %s | %d | %.2f | %.2f | %.2f | %.2f |\n", shape.name,
                                 shape.usual_count,
                                 times[kCold] / (unit.empty() ? rounds : times[kUnit]),
                                 times[kUnchanged] / times[kCold], times[kEdited] / times[kCold],
                                 times[kUnoptimised] / times[kCold])
              << std::flush;
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace reclaim

int main(int argc, char** argv) {
  reclaim::CleanUpOnInterrupt();
  const absl::Status status = reclaim::Run({argv + 1, argv + argc});
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
