#include "reclaim/driver/command_table.h"

#include <algorithm>
#include <ostream>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/driver/commands.h"
#include "reclaim/pipeline/faults.h"

namespace reclaim {
namespace {

constexpr std::string_view kVersion = "0.1.0";

struct Command {
  std::string_view name;
  std::string_view usage;
  std::string_view summary;
  CommandSet flags;
  absl::StatusOr<int> (*run)(const Options&, const Console&);
};

constexpr Command kCommands[] = {
    {"run", "FILE [C-FILES] [-- ARGUMENTS]", "compiles a program and runs it", kRun, RunCommand},
    {"build", "FILE [C-FILES] -o OUT", "makes an executable, C or IR", kBuild, BuildCommand},
    {"opt", "FILE", "runs chosen passes and prints the IR", kOpt, OptCommand},
    {"analyze", "FILE --analysis=NAME", "prints the results of one analysis", kAnalyze,
     AnalyzeCommand},
    {"check", "FILE", "checks the ownership of a program that manages its own memory", kCheck,
     CheckCommand},
    {"explain", "FILE [C-FILES] [-- ARGUMENTS]",
     "says what became of each allocation and copy, and why", kExplain, ExplainCommand},
};

std::string Overview() {
  std::string text =
      "Reclaim: compile-time memory management.\n\nUsage: reclaim COMMAND [FLAGS] FILE\n\n";
  for (const Command& command : kCommands)
    absl::StrAppendFormat(&text, "  %-8s %s\n", command.name, command.summary);
  return text +
         "\nFILE is .rir, .bril, Bril's .json, .lean or a Lake project's folder; `-` is standard "
         "input.\nCC, CFLAGS and LDFLAGS "
         "choose the C compiler.\n"
         "`reclaim COMMAND --help` lists a command's flags, and `reclaim --version` prints the "
         "version.\n";
}

absl::StatusOr<int> Dispatch(absl::Span<const std::string> words, const Console& console) {
  if (words.empty()) return absl::InvalidArgumentError(Overview());
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help" || words[0] == "--version") {
    console.out << (words[0] == "--version" ? absl::StrCat("reclaim ", kVersion, "\n")
                                            : Overview());
    return 0;
  }
  const auto* command = std::ranges::find(kCommands, words[0], &Command::name);
  if (command == std::end(kCommands))
    return UsageError(absl::StrCat("unknown command ", Quote(words[0], '`'), "; see --help"));
  RECLAIM_ASSIGN_OR_RETURN(const Options options, ParseOptions(command->flags, words.subspan(1)));
  if (options.help) {
    console.out << "Usage: reclaim " << command->name << " [FLAGS] " << command->usage << "\n\nIt "
                << command->summary << ".\n\n"
                << CommandLine::Help(FlagsOf(command->flags));
    return 0;
  }
  if (options.files.size() > 1 && !absl::StrContains(command->usage, "C-FILES"))
    return UsageError(absl::StrCat("`", command->name, "` takes one file"));
  if (!options.arguments.empty() && !absl::StrContains(command->usage, "ARGUMENTS"))
    return UsageError(
        absl::StrCat("`", command->name, "` runs nothing, and takes no arguments after `--`"));
  Console timed = console;
  timed.shows_times = options.timing;
  return command->run(options, timed);
}

}  // namespace

int RunDriver(absl::Span<const std::string> words, const Console& console) {
  const FaultScope faults(words);
  const absl::StatusOr<int> result = Dispatch(words, console);
  if (result.ok()) return *result;
  const std::string_view message = result.status().message();
  const bool is_ours = absl::IsInternal(result.status());
  console.err << (is_ours ? "internal error in Reclaim: " : "") << message
              << (message.ends_with('\n') ? "" : "\n");
  if (is_ours) console.err << faults.LeaveReproducer();
  return is_ours ? 70 : 1;
}

}  // namespace reclaim
