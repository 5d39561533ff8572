#include "reclaim/benchmarks/lean_contest.h"

#include "absl/strings/str_format.h"
#include "re2/re2.h"
#include "reclaim/base/status.h"
#include "reclaim/system/files.h"
#include "reclaim/system/process.h"

namespace reclaim {
namespace {

namespace fs = std::filesystem;

// Linked into both sides, so that they are counted alike, their runtime included.
constexpr std::string_view kCounter = R"(
#include <stdio.h>
#include <stdlib.h>
static long long count;
void* __real_malloc(size_t size);
void* __real_lean_run_main(void* run, int argc, char** argv);
static void report(void) { fprintf(stderr, "\nallocations: %lld\n", count); }
void* __wrap_malloc(size_t size) {
  __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
  return __real_malloc(size);
}
void* __wrap_lean_run_main(void* run, int argc, char** argv) {
  count = 0;
  atexit(report);
  return __real_lean_run_main(run, argc, argv);
}
)";
constexpr const char* kWrap = "-Wl,--wrap=malloc,--wrap=lean_run_main";

absl::StatusOr<int64_t> CountAllocations(const fs::path& executable) {
  RECLAIM_ASSIGN_OR_RETURN(const std::string said, RunTool({{executable}}));
  int64_t count = 0;
  if (RE2::PartialMatch(said, R"(\nallocations: (\d+)\n)", &count)) return count;
  return absl::InternalError(executable.string() + " did not report its allocations");
}

}  // namespace

std::string PreloadMimalloc() {
  const std::string preload = "LD_PRELOAD=libmimalloc.so.2";
  return RunTool({{"true"}, {preload}}).value_or("missing").empty() ? preload : "";
}

absl::StatusOr<Contest> PrepareLeanContest(const fs::path& program, const std::string& driver,
                                           const std::string& disabled_passes,
                                           const fs::path& folder, double& allocation_ratio) {
  const std::string compiler = "LEAN_CC=" + EnvironmentVariable("CC", "cc"),
                    counter = folder / "counter.c";
  RECLAIM_RETURN_IF_ERROR(WriteFile(counter, kCounter));
  RECLAIM_RETURN_IF_ERROR(
      RunTool(PlainBuild(driver, program, disabled_passes, folder / "ours")).status());
  // What comes from a free list, or from our own heap, would not be counted.
  Process counted = PlainBuild(driver, program, disabled_passes, folder / "ours_counted");
  counted.environment = {"CFLAGS=-DRC_NO_FREE_LISTS", std::string("LDFLAGS=") + kWrap,
                         "BUILD_WORKING_DIRECTORY="};
  counted.words.push_back(counter);
  RECLAIM_RETURN_IF_ERROR(RunTool(counted).status());
  for (const std::vector<std::string>& words :
       {std::vector<std::string>{"lean", "-R", program.parent_path(), program, "-c", "peer.c"},
        {"leanc", "-O3", "-DNDEBUG", "-c", "peer.c", "-o", "peer.o"},
        {"leanc", "peer.o", "-o", "lean"},
        {"leanc", "-O2", "peer.o", counter, kWrap, "-o", "lean_counted"}}) {
    RECLAIM_RETURN_IF_ERROR(RunTool({words, {compiler}, folder}).status());
  }
  RECLAIM_ASSIGN_OR_RETURN(const int64_t our_count, CountAllocations(folder / "ours_counted"));
  RECLAIM_ASSIGN_OR_RETURN(const int64_t their_count, CountAllocations(folder / "lean_counted"));
  allocation_ratio = static_cast<double>(our_count) / static_cast<double>(their_count);
  const std::string preload = PreloadMimalloc();
  if (preload.empty())
    return absl::FailedPreconditionError(
        "error: a fair comparison needs libmimalloc.so.2; Debian has it as libmimalloc2.0");
  return Contest{program.stem(),
                 {{"Reclaim", {{folder / "ours"}, {preload}}},

                  {"Lean", {{folder / "lean"}, {preload}}}},
                 {absl::StrFormat("%d", our_count), absl::StrFormat("%d", their_count),
                  absl::StrFormat("%.3f", allocation_ratio)}};
}

}  // namespace reclaim
