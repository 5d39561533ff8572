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
#include "reclaim/driver/faults.h"

namespace reclaim {
namespace {

constexpr std::string_view kVersion = "0.1.0";

struct Command {
  std::string_view name;
  std::string_view usage;
  std::string_view summary;
  std::vector<Flag> flags;
  absl::StatusOr<int> (*run)(const CommandLine&, const Console&);
};

std::vector<Flag> Join(std::initializer_list<std::vector<Flag>> groups) {
  std::vector<Flag> flags;
  for (const std::vector<Flag>& group : groups)
    flags.insert(flags.end(), group.begin(), group.end());
  return flags;
}

std::vector<Command> Commands() {
  const std::vector<Flag> input = {
      {"-I", "FOLDER", "look for Bril imports here too"},
      {"--lean", "PROGRAM", "Lean's executable, if it is not the `lean` on PATH"},
      {"--exe", "NAME", "which executable of a Lake project"},
      {"--lean-module", "NAME",
       "instead of a file, all the code of a compiled Lean module and its imports"},
      {"--jobs", "N", "use this many threads; by default, one for each core"},
      {"--help", "", "show this"}};
  const std::vector<Flag> output = {{"-o", "FILE", "write here; `-` is standard output"}};
  const std::vector<Flag> watch = {
      {"--print-ir-after", "PASSES", "print the IR after these passes, or `all`"},
      {"--timing", "", "print how long each pass took"},
      {"--pass-stats", "", "print what each pass did"},
      {"--remarks", "", "print each pass's decisions, with reasons"}};
  const std::vector<Flag> compile = {
      {"--checked", "", "trap on bad memory accesses, and use plain malloc"},
      {"--stats", "", "have the program report its allocations, as JSON on standard error"},
      {"--strip-frees", "", "drop the input's own frees first"},
      {"--disable-pass", "PASSES", "leave these passes out"},
      {"--no-alloc", "FUNCTIONS", "fail unless these allocate nothing"},
      {"--no-copy", "FUNCTIONS", "fail unless these copy no array when their arguments are unique"},
      {"--runtime", "HEADER", "use the runtime in this header, and in the .c file beside it"},
      {"--verify-each", "", "verify the IR after every pass"}};
  return {
      {"run", "FILE [C-FILES] [-- ARGUMENTS]", "compiles a program and runs it",
       Join({{{"--interpret", "", "use the interpreter, which needs no C compiler"}},
             compile,
             watch,
             input}),
       RunCommand},
      {"build", "FILE [C-FILES] -o OUT", "makes an executable, C or IR",
       Join({output,
             {{"--emit", "KIND", "exe (the default), c or ir"},
              {"--header", "FILE", "also write a C header for the exported functions"}},
             compile,
             watch,
             input}),
       BuildCommand},
      {"opt", "FILE", "runs chosen passes and prints the IR",
       Join({{{"--passes", "PASSES", "the passes, separated by commas"},
              {"--list-passes", "", "list them all"}},
             output,
             watch,
             input}),
       OptCommand},
      {"analyze", "FILE --analysis=NAME", "prints the results of one analysis",
       Join({{{"--analysis", "NAME", "which one"},
              {"--list-analyses", "", "list them all"},
              {"--format", "FORMAT", "text (the default), json or dot"},
              {"--function", "REGEX", "show only the functions with such a name"},
              {"--passes", "PASSES", "run these first, instead of those that the analysis likes"}},
             output,
             input}),
       AnalyzeCommand},
      {"check", "FILE", "checks the ownership of a program that manages its own memory", input,
       CheckCommand},
      {"explain", "FILE [C-FILES] [-- ARGUMENTS]",
       "says what became of each allocation and copy, and why",
       Join({{{"--format", "FORMAT", "text (the default), json or html"},
              {"--profile", "", "run the program, and rank the sites by what they cost"}},
             output,
             compile,
             input}),
       ExplainCommand},
  };
}

std::string Overview() {
  std::string text =
      "Reclaim: compile-time memory management.\n\nUsage: reclaim COMMAND [FLAGS] FILE\n\n";
  for (const Command& command : Commands())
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
  const std::vector<Command> commands = Commands();
  const auto command = std::ranges::find(commands, words[0], &Command::name);
  if (command == commands.end())
    return UsageError(absl::StrCat("unknown command ", Quote(words[0], '`'), "; see --help"));
  RECLAIM_ASSIGN_OR_RETURN(const CommandLine line,
                           CommandLine::Parse(words.subspan(1), command->flags));
  if (line.Has("--help")) {
    console.out << "Usage: reclaim " << command->name << " [FLAGS] " << command->usage << "\n\nIt "
                << command->summary << ".\n\n"
                << CommandLine::Help(command->flags);
    return 0;
  }
  if (line.files.size() > 1 && !absl::StrContains(command->usage, "C-FILES"))
    return UsageError(absl::StrCat("`", command->name, "` takes one file"));
  if (!line.arguments.empty() && !absl::StrContains(command->usage, "ARGUMENTS"))
    return UsageError(
        absl::StrCat("`", command->name, "` runs nothing, and takes no arguments after `--`"));
  return command->run(line, console);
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
