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
#include "reclaim/explain/analysis_reports.h"
#include "reclaim/frontends/lean/check_counts.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/text/printer.h"
#include "reclaim/pipeline/passes.h"
#include "reclaim/toolchains/lean/lean_export.h"
#include "reclaim/transforms/free_statically.h"

namespace reclaim {
namespace {

std::vector<std::string> NamedPasses(const Options& options) {
  return absl::StrSplit(options.passes.value_or(""), ',', absl::SkipEmpty());
}

// Of the passes in `names`, which start from the open stage, those that the module has not had.
std::vector<std::string> StillDue(const Module& module, std::string_view names) {
  std::vector<std::string> due = absl::StrSplit(names, ' ', absl::SkipEmpty());
  if (module.stage >= Stage::kClosed) std::erase(due, "convert-closures");
  if (module.stage >= Stage::kBuffered) due.clear();
  return due;
}

absl::StatusOr<int> CheckLeanModule(const Options& options, const Console& console) {
  RECLAIM_ASSIGN_OR_RETURN(const LeanToolchain lean,
                           LeanToolchain::Find(options.lean.value_or("lean")));
  const ExportRequest request{
      "counted", *options.lean_module, {}, EnvironmentVariable("LEAN_PATH")};
  RECLAIM_ASSIGN_OR_RETURN(const lean::Export counted,
                           ExportLean(lean, request, console, options.jobs));
  const std::vector<lean::CountFault> faults = lean::CheckCounts(counted, options.jobs);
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

absl::StatusOr<int> OptCommand(const Options& options, const Console& console) {
  if (options.list_passes) {
    for (const Pass& pass : AllPasses())
      console.out << absl::StrFormat("%-24s %s\n", pass.name, pass.summary);
    return 0;
  }
  RECLAIM_ASSIGN_OR_RETURN(Program program, LoadInput(options, console));
  Module& module = program.module;
  RECLAIM_RETURN_IF_ERROR(RunNamedPasses(module, NamedPasses(options), options, console));
  RECLAIM_RETURN_IF_ERROR(WriteOutput(options, console, Print(module), options.output));
  return 0;
}

absl::StatusOr<int> AnalyzeCommand(const Options& options, const Console& console) {
  std::vector<std::string_view> names;
  for (const AnalysisEntry& entry : AllAnalyses()) names.push_back(entry.name);
  if (options.list_analyses) {
    for (const std::string_view name : names) console.out << name << "\n";
    return 0;
  }
  if (!options.analysis) return UsageError("name one with --analysis; --list-analyses shows them");
  RECLAIM_ASSIGN_OR_RETURN(const std::string name, Choice("--analysis", options.analysis, names));
  RECLAIM_ASSIGN_OR_RETURN(const std::string format,
                           Choice("--format", options.format, {"text", "json", "dot"}));
  RECLAIM_ASSIGN_OR_RETURN(const std::unique_ptr<RE2> filter, FunctionFilter(options));
  const AnalysisEntry& analysis = *std::ranges::find(AllAnalyses(), name, &AnalysisEntry::name);

  RECLAIM_ASSIGN_OR_RETURN(Program program, LoadInput(options, console));
  Module& module = program.module;
  RECLAIM_RETURN_IF_ERROR(RunNamedPasses(
      module, options.passes ? NamedPasses(options) : StillDue(module, analysis.passes), options,
      console));
  if (name == "placement") {
    RECLAIM_RETURN_IF_ERROR(RequireStage(module, name, Stage::kBuffered, Stage::kBuffered));
    RemoveUnreachableCode(module);
  }
  Report report = analysis.run(module);
  std::erase_if(report.rows, [&](const Report::Row& row) {
    return !RE2::FullMatch(row.function.substr(1), *filter);
  });
  RECLAIM_ASSIGN_OR_RETURN(const std::string text, format == "dot"    ? report.ToDot()
                                                   : format == "json" ? report.ToJson()
                                                                      : report.ToText());
  RECLAIM_RETURN_IF_ERROR(WriteOutput(options, console, text, options.output));
  return 0;
}

absl::StatusOr<int> CheckCommand(const Options& options, const Console& console) {
  if (options.lean_module) return CheckLeanModule(options, console);
  if (IsLeanInput(options))
    return UsageError("to check Lean's own counting, name a compiled module with --lean-module");
  RECLAIM_ASSIGN_OR_RETURN(Program program, LoadInput(options, console));
  Module& module = program.module;
  if (module.stage < Stage::kExplicit) {
    RECLAIM_RETURN_IF_ERROR(RunNamedPasses(
        module, StillDue(module, "construct-ssa convert-closures bufferize"), options, console));
    RECLAIM_RETURN_IF_ERROR(FreeStatically(module, {.annotate_only = true}).status());
  }
  RECLAIM_RETURN_IF_ERROR(CheckOwnership(module));
  return 0;
}

}  // namespace reclaim
