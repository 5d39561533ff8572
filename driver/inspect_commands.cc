#include <algorithm>
#include <ostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"
#include "reclaim/analysis/ownership_check.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/driver/commands.h"
#include "reclaim/driver/compile.h"
#include "reclaim/driver/lean_input.h"
#include "reclaim/driver/passes.h"
#include "reclaim/driver/reports.h"
#include "reclaim/frontends/lean/check_counts.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/text/printer.h"
#include "reclaim/transforms/free_statically.h"

namespace reclaim {
namespace {

absl::Status RunNamedPasses(Module& module, absl::Span<const std::string> names,
                            const CommandLine& line, const Console& console) {
  RECLAIM_ASSIGN_OR_RETURN(const std::vector<Pass> passes, PassesNamed(names));
  return RunReportedPasses(module, passes, line, console);
}

// Of the passes in `names`, which start from the open stage, those that the module has not had.
std::vector<std::string> StillDue(const Module& module, std::string_view names) {
  std::vector<std::string> due = absl::StrSplit(names, ' ', absl::SkipEmpty());
  if (module.stage >= Stage::kClosed) std::erase(due, "convert-closures");
  if (module.stage >= Stage::kBuffered) due.clear();
  return due;
}

absl::StatusOr<int> CheckLeanModule(const CommandLine& line, const Console& console) {
  RECLAIM_ASSIGN_OR_RETURN(const int jobs, Jobs(line));
  RECLAIM_ASSIGN_OR_RETURN(const lean::Export counted, LoadCountedLean(line, console));
  const std::vector<lean::CountFault> faults = lean::CheckCounts(counted, jobs);
  for (const lean::CountFault& fault : faults)
    console.err << "error: `" << fault.declaration << "`: " << fault.message << "\n";
  const size_t bodies = std::ranges::count_if(
      counted.declarations,
      [](const lean::Declaration& declaration) { return !declaration.blocks.empty(); });
  console.out << "Checked " << Plural(bodies, "declaration") << "; " << faults.size()
              << " rejected.\n";
  return faults.empty() ? 0 : 1;
}

}  // namespace

absl::StatusOr<int> OptCommand(const CommandLine& line, const Console& console) {
  if (line.Has("--list-passes")) {
    for (const Pass& pass : AllPasses())
      console.out << absl::StrFormat("%-24s %s\n", pass.name, pass.summary);
    return 0;
  }
  RECLAIM_ASSIGN_OR_RETURN(Program program, LoadInput(line, console));
  Module& module = program.module;
  RECLAIM_RETURN_IF_ERROR(RunNamedPasses(module, line.List("--passes"), line, console));
  RECLAIM_RETURN_IF_ERROR(WriteOutput(line, console, Print(module)));
  return 0;
}

absl::StatusOr<int> AnalyzeCommand(const CommandLine& line, const Console& console) {
  std::vector<std::string_view> names;
  for (const AnalysisEntry& entry : AllAnalyses()) names.push_back(entry.name);
  if (line.Has("--list-analyses")) {
    for (const std::string_view name : names) console.out << name << "\n";
    return 0;
  }
  if (!line.Has("--analysis"))
    return UsageError("name one with --analysis; --list-analyses shows them");
  RECLAIM_ASSIGN_OR_RETURN(const std::string name, line.Choice("--analysis", names));
  RECLAIM_ASSIGN_OR_RETURN(const std::string format,
                           line.Choice("--format", {"text", "json", "dot"}));
  const RE2 filter(line.Value("--function", ".*"), RE2::Quiet);
  if (!filter.ok())
    return UsageError(absl::StrCat("`--function` needs a regular expression: ", filter.error()));
  const AnalysisEntry& analysis = *std::ranges::find(AllAnalyses(), name, &AnalysisEntry::name);

  RECLAIM_ASSIGN_OR_RETURN(Program program, LoadInput(line, console));
  Module& module = program.module;
  RECLAIM_RETURN_IF_ERROR(RunNamedPasses(
      module, line.Has("--passes") ? line.List("--passes") : StillDue(module, analysis.passes),
      line, console));
  if (name == "placement") {
    RECLAIM_RETURN_IF_ERROR(RequireStage(module, name, Stage::kBuffered, Stage::kBuffered));
    RemoveUnreachableCode(module);
  }
  Report report = analysis.run(module);
  std::erase_if(report.rows, [&](const Report::Row& row) {
    return !RE2::FullMatch(row.function.substr(1), filter);
  });
  RECLAIM_ASSIGN_OR_RETURN(const std::string text, format == "dot"    ? report.ToDot()
                                                   : format == "json" ? report.ToJson()
                                                                      : report.ToText());
  RECLAIM_RETURN_IF_ERROR(WriteOutput(line, console, text));
  return 0;
}

absl::StatusOr<int> CheckCommand(const CommandLine& line, const Console& console) {
  if (line.Has("--lean-module")) return CheckLeanModule(line, console);
  if (IsLeanInput(line))
    return UsageError("to check Lean's own counting, name a compiled module with --lean-module");
  RECLAIM_ASSIGN_OR_RETURN(Program program, LoadInput(line, console));
  Module& module = program.module;
  if (module.stage < Stage::kExplicit) {
    RECLAIM_RETURN_IF_ERROR(RunNamedPasses(
        module, StillDue(module, "construct-ssa convert-closures bufferize"), line, console));
    RECLAIM_RETURN_IF_ERROR(FreeStatically(module, {.annotate_only = true}).status());
  }
  RECLAIM_RETURN_IF_ERROR(CheckOwnership(module));
  return 0;
}

}  // namespace reclaim
