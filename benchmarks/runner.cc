// Builds each workload with Reclaim and with the peers that are installed, checks that the answers
// agree, and prints times, peak memory and ratios. See docs/performance.md.
//
// It compiles through the driver's binary, since a child's peak memory starts from its parent's.
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "re2/re2.h"
#include "reclaim/base/status.h"
#include "reclaim/benchmarks/contest.h"
#include "reclaim/benchmarks/lean_contest.h"
#include "reclaim/system/command_line.h"
#include "reclaim/system/files.h"
#include "reclaim/system/litter.h"
#include "reclaim/system/process.h"

namespace reclaim {
namespace {

namespace fs = std::filesystem;

struct Workload {
  const char* name;
  const char* full_size;
  const char* small_size;
  bool uses_arrays = false;
};

constexpr Workload kWorkloads[] = {{"rbtree", "4200000", "1000"},
                                   {"rbtree-ck", "4200000", "1000"},
                                   {"deriv", "10", "5"},
                                   {"nqueens", "13", "8"},
                                   {"cfold", "20", "10"},
                                   {"binarytrees", "21", "6"},
                                   {"stencil", "1000", "20", true},
                                   {"mergesort", "5000000", "100", true},
                                   {"lu", "1200", "20", true},
                                   {"knapsack", "100000", "100", true}};

constexpr Flag kFlags[] = {
    {"--reference", "FOLDER", "where NAME.c, the reference C of each workload, stands"},
    {"--reference-flags", "FLAGS",
     "what C is compiled with (-O3, and for those -fno-strict-aliasing)"},
    {"--lean-programs", "FOLDER",
     "instead of the workloads, its Lean programs against Lean's own back end"},
    {"--twins", "FOLDER",
     "instead of the workloads, its `.rir` programs against their twins in OCaml or C"},
    {"--only", "PATTERNS", "just the workloads that one of these regular expressions matches"},
    {"--peers", "NAMES", "just these of ocaml and lean"},
    {"--rounds", "N", "how often each runs (5)"},
    {"--small", "", "use small sizes, to check the answers quickly"},
    {"--disable-pass", "PASSES", "passed on to Reclaim"},
    {"--chart", "FILE", "also write the ratios as SVG"},
    {"--driver", "FILE", "the reclaim binary; Bazel supplies it"}};

class Runner {
 public:
  Runner(const CommandLine& line, fs::path folder) : line_(line), folder_(std::move(folder)) {}

  absl::Status Run() {
    int rounds = 0;
    if (!absl::SimpleAtoi(line_.Value("--rounds", "5"), &rounds) || rounds < 1)
      return UsageError("`--rounds` needs a positive number");
    if (line_.Has("--lean-programs")) return RunLeanPrograms(rounds);
    if (line_.Has("--twins")) return RunTwins(rounds);
    std::vector<Contest> all;
    for (const bool arrays : {false, true}) {
      std::vector<Contest> contests;
      for (const Workload& workload : kWorkloads) {
        if (workload.uses_arrays != arrays || !IsWanted(workload.name)) continue;
        std::cerr << workload.name << "...\n";
        RECLAIM_RETURN_IF_ERROR(
            Enter(contests.emplace_back(Contest{workload.name}),
                  line_.Has("--small") ? workload.small_size : workload.full_size));
        RECLAIM_RETURN_IF_ERROR(RunContest(contests.back(), rounds, folder_));
      }
      if (!contests.empty()) std::cout << Table(contests, "C", {"our allocations"}) << "\n";
      all.insert(all.end(), contests.begin(), contests.end());
    }
    if (all.empty()) return UsageError("no workload has such a name");
    return line_.Has("--chart") ? WriteFile(UsersPath("--chart"), Chart(all, "C"))
                                : absl::OkStatus();
  }

 private:
  bool IsWanted(const std::string& name) const {
    return !line_.Has("--only") ||
           std::ranges::any_of(line_.List("--only"), [&](const std::string& pattern) {
             return RE2::FullMatch(name, pattern);
           });
  }

  std::set<fs::path> ProgramsIn(std::string_view flag, std::string_view extension) const {
    std::set<fs::path> programs;
    std::error_code ignored;
    for (const fs::path& path : fs::directory_iterator(UsersPath(flag), ignored)) {
      if (path.extension() == extension && IsWanted(path.stem()))
        programs.insert(fs::canonical(path, ignored));
    }
    return programs;
  }

  absl::Status RunTwins(int rounds) const {
    std::vector<Contest> contests;
    for (const fs::path& program : ProgramsIn("--twins", ".rir")) {
      std::cerr << program.stem().string() << "...\n";
      RECLAIM_ASSIGN_OR_RETURN(const std::string text, ReadFile(program));
      std::string listed;
      RE2::PartialMatch(text, "// ARGS: (.*)", &listed);
      const std::vector<std::string> arguments = SplitWords(listed);
      Contest& contest = contests.emplace_back(Contest{program.stem()});
      RECLAIM_RETURN_IF_ERROR(EnterOurs(contest, program, arguments));
      RECLAIM_RETURN_IF_ERROR(
          EnterOcaml(contest, fs::path(program).replace_extension(".ml"), arguments));
      if (const fs::path twin = fs::path(program).replace_extension(".c"); fs::exists(twin))
        RECLAIM_RETURN_IF_ERROR(EnterC(contest, twin, "-O3", arguments));
      if (contest.entrants.size() == 1)
        return UsageError(absl::StrCat(program.string(), " has no twin that can be built here"));
      RECLAIM_RETURN_IF_ERROR(RunContest(contest, rounds, folder_));
    }
    if (contests.empty()) return UsageError("the folder has no such program");
    std::cout << Table(contests, contests[0].entrants[1].name, {"our allocations"});
    return absl::OkStatus();
  }

  absl::Status RunLeanPrograms(int rounds) const {
    const std::set<fs::path> programs = ProgramsIn("--lean-programs", ".lean");
    if (programs.empty()) return UsageError("the folder has no such Lean program");
    std::vector<Contest> contests;
    double logarithms = 0;
    for (const fs::path& program : programs) {
      std::cerr << program.stem().string() << "...\n";
      double ratio = 0;
      RECLAIM_ASSIGN_OR_RETURN(contests.emplace_back(),
                               PrepareLeanContest(program, line_.Value("--driver"),
                                                  line_.Value("--disable-pass"), folder_, ratio));
      RECLAIM_RETURN_IF_ERROR(RunContest(contests.back(), rounds, folder_));
      logarithms += std::log(ratio);
    }
    std::cout << Table(contests, "Lean", {"our allocations", "Lean's", "ratio"})
              << absl::StrFormat("\nAllocations, in geometric mean: %.3f of Lean's.\n",
                                 std::exp(logarithms / static_cast<double>(programs.size())));
    return line_.Has("--chart") ? WriteFile(UsersPath("--chart"), Chart(contests, "Lean"))
                                : absl::OkStatus();
  }

  fs::path UsersPath(std::string_view flag) const {
    return fs::path(EnvironmentVariable("BUILD_WORKING_DIRECTORY", ".")) / line_.Value(flag);
  }
  absl::Status Tool(std::vector<std::string> words, const fs::path& in = {}) const {
    return RunTool({std::move(words), {}, in}).status();
  }
  bool HasPeer(const std::string& name, const char* program) const {
    return (!line_.Has("--peers") || std::ranges::count(line_.List("--peers"), name) > 0) &&
           Tool({program, "--version"}).ok();
  }

  Process Running(const char* executable, std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), folder_ / executable);
    return {std::move(arguments)};
  }

  absl::Status EnterOurs(Contest& contest, const fs::path& program,
                         const std::vector<std::string>& arguments) const {
    Process build = PlainBuild(line_.Value("--driver"), program, line_.Value("--disable-pass"),
                               folder_ / "ours");
    build.words.emplace_back("--stats");
    RECLAIM_RETURN_IF_ERROR(RunTool(build).status());
    RECLAIM_ASSIGN_OR_RETURN(const std::string counted, RunTool(Running("ours", arguments)));
    if (!RE2::PartialMatch(counted, R"("allocations":(\d+),"frees":\d+,"leaked":0,)",
                           &contest.notes.emplace_back())) {
      return absl::InternalError(absl::StrCat(contest.workload, " leaks:\n", counted));
    }
    build.words.pop_back();
    contest.entrants.push_back({"Reclaim", Running("ours", arguments)});
    return RunTool(build).status();
  }

  absl::Status EnterC(Contest& contest, const fs::path& source, std::string_view flags,
                      const std::vector<std::string>& arguments) const {
    std::vector<std::string> words = SplitWords(absl::StrCat(
        EnvironmentVariable("CC", "cc"), " ", line_.Value("--reference-flags", flags)));
    words.insert(words.end(), {source, "-o", folder_ / "reference", "-lm"});
    contest.entrants.push_back({"C", Running("reference", arguments)});
    return Tool(words);
  }

  // If there are both the source and a compiler.
  absl::Status EnterOcaml(Contest& contest, const fs::path& path,
                          const std::vector<std::string>& arguments) const {
    const absl::StatusOr<std::string> source = ReadFile(path);
    if (!source.ok() || !HasPeer("ocaml", "ocamlopt")) return absl::OkStatus();
    RECLAIM_RETURN_IF_ERROR(WriteFile(folder_ / "peer.ml", *source));
    contest.entrants.push_back({"OCaml", Running("ocaml", arguments)});
    return Tool({"ocamlopt", "-O3", "peer.ml", "-o", "ocaml"}, folder_);
  }

  absl::Status Enter(Contest& contest, const std::string& size) const {
    const std::string& name = contest.workload;
    RECLAIM_RETURN_IF_ERROR(EnterOurs(contest, "benchmarks/workloads/" + name + ".rir", {size}));
    if (line_.Has("--reference"))
      RECLAIM_RETURN_IF_ERROR(EnterC(contest, UsersPath("--reference") / (name + ".c"),
                                     "-O3 -fno-strict-aliasing", {size}));
    const std::string peer = "benchmarks/peers/" + name;
    RECLAIM_RETURN_IF_ERROR(EnterOcaml(contest, peer + ".ml", {size}));
    if (const absl::StatusOr<std::string> source = ReadFile(peer + ".lean");
        source.ok() && HasPeer("lean", "lean")) {
      RECLAIM_RETURN_IF_ERROR(WriteFile(folder_ / "Peer.lean", *source));
      RECLAIM_RETURN_IF_ERROR(Tool({"lean", "Peer.lean", "-c", "peer.c"}, folder_));
      const Process build{{"leanc", "-O3", "-DNDEBUG", "peer.c", "-o", "lean"},
                          {"LEAN_CC=" + EnvironmentVariable("CC", "cc")},
                          folder_};
      RECLAIM_RETURN_IF_ERROR(RunTool(build).status());
      const std::string preload = PreloadMimalloc();
      contest.entrants.push_back(
          {preload.empty() ? "Lean without mimalloc" : "Lean",
           {{folder_ / "lean", size}, {preload.empty() ? "LD_PRELOAD=" : preload}}});
    }
    return absl::OkStatus();
  }

  const CommandLine& line_;
  const fs::path folder_;
};

absl::Status Main(absl::Span<const std::string> words) {
  const absl::StatusOr<CommandLine> line = CommandLine::Parse(words, kFlags);
  if (!line.ok() || !line->files.empty())
    return absl::InvalidArgumentError("Usage: runner [FLAGS]\n" + CommandLine::Help(kFlags));
  // The peers of cfold recurse a million deep on the main stack.
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = std::min(stack.rlim_max, rlim_t{1} << 30);
  setrlimit(RLIMIT_STACK, &stack);
  RECLAIM_ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Create());
  return Runner(*line, folder.path()).Run();
}

}  // namespace

}  // namespace reclaim

int main(int argc, char** argv) {
  reclaim::CleanUpOnInterrupt();
  const absl::Status status = reclaim::Main(std::vector<std::string>(argv + 1, argv + argc));
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
