#ifndef RECLAIM_BENCHMARKS_CONTEST_H_
#define RECLAIM_BENCHMARKS_CONTEST_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "reclaim/system/process.h"

namespace reclaim {

// One way to run a workload.
struct Entrant {
  std::string name;
  Process process;
  // Set by `RunContest`: the least, since noise only adds to it, and the most.
  double cpu_seconds = 0;
  double peak_megabytes = 0;
};

struct Contest {
  std::string workload;
  // The first is ours.
  std::vector<Entrant> entrants;
  // Further cells of its row in the table.
  std::vector<std::string> notes;
};

// Runs a tool to its end. If it fails, the error holds what it said.
absl::StatusOr<std::string> RunTool(const Process& process);

// The command that a user would give, whatever flags for the C compiler the environment holds.
Process PlainBuild(const std::string& driver, const std::filesystem::path& program,
                   const std::string& disabled_passes, const std::filesystem::path& output);

// Runs the entrants in turn, `rounds` times. It is an error if their outputs differ.
absl::Status RunContest(Contest& contest, int rounds, const std::filesystem::path& folder);

// In Markdown: times, peak memory, and the ratio of each time to that of `baseline`, with their
// geometric means. Without that entrant, ratios are to ours.
std::string Table(const std::vector<Contest>& contests, const std::string& baseline,
                  const std::vector<std::string>& note_titles);
// The ratios as bars, in SVG.
std::string Chart(const std::vector<Contest>& contests, const std::string& baseline);

}  // namespace reclaim

#endif  // RECLAIM_BENCHMARKS_CONTEST_H_
