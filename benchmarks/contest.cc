#include "reclaim/benchmarks/contest.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "reclaim/base/status.h"
#include "reclaim/system/files.h"
#include "reclaim/system/process.h"

namespace reclaim {
namespace {

const Entrant* Find(const Contest& contest, const std::string& name) {
  const auto found = std::ranges::find(contest.entrants, name, &Entrant::name);
  return found == contest.entrants.end() ? nullptr : &*found;
}

double Ratio(const Contest& contest, const Entrant& entrant, const std::string& baseline) {
  const Entrant* base = Find(contest, baseline);
  return entrant.cpu_seconds /
         std::max((base != nullptr ? *base : contest.entrants[0]).cpu_seconds, 1e-6);
}

std::vector<std::string> Names(const std::vector<Contest>& contests) {
  std::vector<std::string> names;
  for (const Contest& contest : contests) {
    for (const Entrant& entrant : contest.entrants) {
      if (std::ranges::count(names, entrant.name) == 0) names.push_back(entrant.name);
    }
  }
  return names;
}

}  // namespace

absl::StatusOr<std::string> RunTool(const Process& process) {
  RECLAIM_ASSIGN_OR_RETURN(const Captured said, Capture(process));
  if (said.status == 0) return said.output + said.errors;
  return absl::FailedPreconditionError(
      absl::StrCat(absl::StrJoin(process.words, " "), " failed:\n", said.output, said.errors));
}

Process PlainBuild(const std::string& driver, const std::filesystem::path& program,
                   const std::string& disabled_passes, const std::filesystem::path& output) {
  Process build{{driver, "build", program, "-o", output},
                {"CFLAGS=", "LDFLAGS=", "BUILD_WORKING_DIRECTORY="}};
  if (!disabled_passes.empty()) build.words.push_back("--disable-pass=" + disabled_passes);
  return build;
}

absl::Status RunContest(Contest& contest, int rounds, const std::filesystem::path& folder) {
  std::optional<std::string> answer;
  for (int round = 0; round < rounds; ++round) {
    for (size_t turn = 0, count = contest.entrants.size(); turn < count; ++turn) {
      // There and back, since whoever first touches huge pages in a virtual machine pays for them.
      Entrant& entrant = contest.entrants[round % 2 == 0 ? turn : count - 1 - turn];
      entrant.process.output = folder / "output";
      RECLAIM_ASSIGN_OR_RETURN(const ProcessResult result, RunProcess(entrant.process));
      RECLAIM_ASSIGN_OR_RETURN(const std::string output, ReadFile(entrant.process.output));
      if (result.status != 0 || output != answer.value_or(output)) {
        return absl::FailedPreconditionError(
            absl::StrCat(entrant.name, " fails or disagrees on ", contest.workload, ":\n", output));
      }
      answer = output;
      if (round == 0 || result.cpu_seconds < entrant.cpu_seconds)
        entrant.cpu_seconds = result.cpu_seconds;
      entrant.peak_megabytes =
          std::max(entrant.peak_megabytes, static_cast<double>(result.peak_kilobytes) / 1024);
    }
  }
  return absl::OkStatus();
}

std::string Table(const std::vector<Contest>& contests, const std::string& baseline,
                  const std::vector<std::string>& note_titles) {
  const std::vector<std::string> names = Names(contests);
  std::string text = absl::StrCat("| | ", absl::StrJoin(names, " | "), " | ",
                                  absl::StrJoin(note_titles, " | "), " |\n|");
  for (size_t i = 0; i <= names.size() + note_titles.size(); ++i) text += "---|";
  std::map<std::string, std::vector<double>> logarithms;
  for (const Contest& contest : contests) {
    absl::StrAppend(&text, "\n| ", contest.workload, " |");
    for (const std::string& name : names) {
      const Entrant* entrant = Find(contest, name);
      if (entrant != nullptr)
        logarithms[name].push_back(std::log(Ratio(contest, *entrant, baseline)));
      text += entrant == nullptr ? " |"
                                 : absl::StrFormat(" **%.2f** (%.2f s, %.0f MB) |",
                                                   Ratio(contest, *entrant, baseline),
                                                   entrant->cpu_seconds, entrant->peak_megabytes);
    }
    absl::StrAppend(&text, " ", absl::StrJoin(contest.notes, " | "), " |");
  }
  text += "\n| geometric mean |";
  for (const std::string& name : names) {
    double sum = 0;
    for (const double logarithm : logarithms[name]) sum += logarithm;
    absl::StrAppendFormat(&text, " **%.2f** |",
                          std::exp(sum / static_cast<double>(logarithms[name].size())));
  }
  for (size_t i = 0; i < note_titles.size(); ++i) text += " |";
  return text + "\n";
}

std::string Chart(const std::vector<Contest>& contests, const std::string& baseline) {
  constexpr const char* kColors[] = {"#1f77b4", "#999999", "#e69f00", "#009e73", "#cc79a7"};
  constexpr double kLeft = 120, kWidth = 440;
  const std::vector<std::string> names = Names(contests);
  double most = 1;
  for (const Contest& contest : contests) {
    for (const Entrant& entrant : contest.entrants)
      most = std::max(most, Ratio(contest, entrant, baseline));
  }
  std::string bars;
  int y = 34;
  for (const Contest& contest : contests) {
    absl::StrAppendFormat(&bars, "<text x=\"8\" y=\"%d\">%s</text>\n", y + 11, contest.workload);
    for (const Entrant& entrant : contest.entrants) {
      const double ratio = Ratio(contest, entrant, baseline), width = ratio / most * kWidth;
      const char* color =
          kColors[(std::ranges::find(names, entrant.name) - names.begin()) % std::size(kColors)];
      absl::StrAppendFormat(&bars,
                            "<rect x=\"%.0f\" y=\"%d\" width=\"%.1f\" height=\"12\" "
                            "fill=\"%s\"/><text x=\"%.1f\" y=\"%d\">%.2f %s</text>\n",
                            kLeft, y, width, color, kLeft + width + 5, y + 11, ratio, entrant.name);
      y += 14;
    }
    y += 10;
  }
  return absl::StrFormat(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"720\" height=\"%d\" "
      "font-family=\"sans-serif\" font-size=\"12\">\n"
      "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n<text x=\"8\" y=\"18\" "
      "font-weight=\"bold\">CPU time as a multiple of %s (less is better)</text>\n%s</svg>\n",
      y, Find(contests[0], baseline) != nullptr ? baseline : names[0], bars);
}

}  // namespace reclaim
