#include "reclaim/driver/options.h"

#include <algorithm>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"

namespace reclaim {
namespace {

using O = Options;

// The last of several values counts; the values of a list, and of `--passes`, add up.
struct Row {
  Flag flag;
  std::variant<std::monostate, bool O::*, O::Text O::*, O::List O::*> member;
  int commands;
};

constexpr int kCompiling = kRun | kBuild | kExplain, kWatched = kRun | kBuild | kOpt;
constexpr int kAll = kCompiling | kOpt | kAnalyze | kCheck;

constexpr Row kRows[] = {
    {{"--interpret", "", "use the interpreter, which needs no C compiler"}, &O::interpret, kRun},
    {{"--passes", "PASSES", "the passes, separated by commas"}, &O::passes, kOpt},
    {{"--list-passes", "", "list them all"}, &O::list_passes, kOpt},
    {{"--analysis", "NAME", "which one"}, &O::analysis, kAnalyze},
    {{"--list-analyses", "", "list them all"}, &O::list_analyses, kAnalyze},
    {{"--format", "FORMAT", "text (the default), json or dot"}, &O::format, kAnalyze},
    {{"--function", "REGEX", "show only the functions with such a name"}, &O::function, kAnalyze},
    {{"--passes", "PASSES", "run these first, instead of those that the analysis likes"},
     &O::passes,
     kAnalyze},
    {{"--format", "FORMAT", "text (the default), json or html"}, &O::format, kExplain},
    {{"--profile", "", "run the program, and rank the sites by what they cost"},
     &O::profile,
     kExplain},
    {{"--function", "REGEX", "show only the sites in declarations with such a name"},
     &O::function,
     kExplain},
    {{"--top", "N", "show only the N costliest sites; text has 40 by default"}, &O::top, kExplain},
    {{"--all", "", "have the text show every site, those of Lean's library too"},
     &O::all,
     kExplain},
    {{"-o", "FILE", "write here; `-` is standard output"},
     &O::output,
     kBuild | kOpt | kAnalyze | kExplain},
    {{"--emit", "KIND", "exe (the default), c, c-files (into a folder) or ir"}, &O::emit, kBuild},
    {{"-g", "", "give a debugger the program's own positions and names of functions"},
     &O::debug,
     kBuild},
    {{"-O0", "", "optimise nothing, for a quick build"}, &O::optimizes_nothing, kBuild | kRun},
    {{"-O2", "", "optimise every loop, however large the program"},
     &O::optimizes_all,
     kBuild | kRun},
    {{"--native", "", "use all the instructions of this machine's processor"},
     &O::native,
     kBuild | kRun},
    {{"--parallel", "", "run long loops over arrays on all cores, with OpenMP"},
     &O::parallel,
     kBuild | kRun},
    {{"--header", "FILE", "also write a C header for the exported functions"}, &O::header, kBuild},

    {{"--checked", "", "trap on bad memory accesses, and use plain malloc"},
     &O::checked,
     kCompiling},
    {{"--stats", "", "have the program report its allocations, as JSON on standard error"},
     &O::stats,
     kCompiling},
    {{"--strip-frees", "", "drop the input's own frees first"}, &O::strip_frees, kCompiling},
    {{"--disable-pass", "PASSES", "leave these passes out"}, &O::disabled_passes, kCompiling},
    {{"--no-alloc", "FUNCTIONS", "fail unless these allocate nothing"}, &O::no_alloc, kCompiling},
    {{"--no-copy", "FUNCTIONS", "fail unless these copy no array when their arguments are unique"},
     &O::no_copy,
     kCompiling},
    {{"--runtime", "HEADER", "use the runtime in this header, and in the .c file beside it"},
     &O::runtime,
     kCompiling},
    {{"--no-warnings", "", "warn of no copies, cycles or missing cases"},
     &O::no_warnings,
     kCompiling},
    {{"--verify-each", "", "verify the IR after every pass"}, &O::verify_each, kCompiling},

    {{"--print-ir-after", "PASSES", "print the IR after these passes, or `all`"},
     &O::print_ir_after,
     kWatched},
    {{"--timing", "", "print how long each pass and each tool took"}, &O::timing, kWatched},
    {{"--pass-stats", "", "print what each pass did"}, &O::pass_stats, kWatched},
    {{"--remarks", "", "print each pass's decisions, with reasons"}, &O::remarks, kWatched},

    {{"-I", "FOLDER", "look for Bril imports here too"}, &O::imports, kAll},
    {{"--lean", "PROGRAM", "Lean's executable, if it is not the `lean` on PATH"}, &O::lean, kAll},
    {{"--exe", "NAME", "which executable of a Lake project"}, &O::exe, kAll},
    {{"--lean-module", "NAME",
      "instead of a file, all the code of a compiled Lean module and its imports"},
     &O::lean_module,
     kAll},
    {{"--jobs", "N", "use this many threads; by default, one for each core"}, {}, kAll},
    {{"--help", "", "show this"}, &O::help, kAll},
};

}  // namespace

std::vector<Flag> FlagsOf(CommandSet command) {
  std::vector<Flag> flags;
  for (const Row& row : kRows) {
    if ((row.commands & command) != 0) flags.push_back(row.flag);
  }
  return flags;
}

absl::StatusOr<Options> ParseOptions(CommandSet command, absl::Span<const std::string> words) {
  RECLAIM_ASSIGN_OR_RETURN(const CommandLine line, CommandLine::Parse(words, FlagsOf(command)));
  Options options{command, line.files, line.arguments};
  RECLAIM_ASSIGN_OR_RETURN(options.jobs, Jobs(line));
  options.recipe = absl::StrJoin(line.files, "\n");
  for (const auto& [flag, member, commands] : kRows) {
    if (!line.Has(flag.name)) continue;
    if (flag.name != "-o" && flag.name != "--timing" && flag.name != "--jobs")
      absl::StrAppend(&options.recipe, "\n", flag.name, "=",
                      absl::StrJoin(line.Values(flag.name), "\n"));
    if (const auto* on = std::get_if<bool O::*>(&member)) options.** on = true;
    if (const auto* text = std::get_if<O::Text O::*>(&member))
      options.** text =
          *text == &O::passes ? absl::StrJoin(line.List(flag.name), ",") : line.Value(flag.name);
    // The name of a folder may have a comma.
    if (const auto* list = std::get_if<O::List O::*>(&member))
      options.** list = *list == &O::imports ? line.Values(flag.name) : line.List(flag.name);
  }
  if (options.optimizes_nothing && options.optimizes_all)
    return UsageError("`-O0` and `-O2` exclude each other");
  return options;
}

absl::StatusOr<std::unique_ptr<RE2>> FunctionFilter(const Options& options) {
  auto filter = std::make_unique<RE2>(options.function.value_or("(?s).*"), RE2::Quiet);
  if (filter->ok()) return filter;
  return UsageError(absl::StrCat("`--function` needs a regular expression: ", filter->error()));
}

absl::StatusOr<std::string> Choice(std::string_view flag, const Options::Text& value,
                                   absl::Span<const std::string_view> choices) {
  if (!value) return std::string(choices[0]);
  if (std::ranges::count(choices, *value) > 0) return *value;
  return UsageError(absl::StrCat("`", flag, "` must be one of ", absl::StrJoin(choices, ", "),
                                 ", not ", Quote(*value, '`')));
}

}  // namespace reclaim
