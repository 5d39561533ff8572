#include "reclaim/driver/compile.h"

#include <algorithm>
#include <chrono>
#include <ostream>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "reclaim/analysis/guarantees.h"
#include "reclaim/analysis/heap_cycles.h"
#include "reclaim/analysis/ownership_check.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/driver/faults.h"
#include "reclaim/driver/passes.h"
#include "reclaim/driver/pipeline.h"
#include "reclaim/ir/text/printer.h"

namespace reclaim {
absl::Status RunReportedPasses(Module& module, absl::Span<const Pass> passes,
                               const CommandLine& line, const Console& console,
                               PassOptions options) {
  std::vector<std::string> printed = line.List("--print-ir-after");
  const bool prints_all = std::erase(printed, "all") > 0;
  RECLAIM_RETURN_IF_ERROR(PassesNamed(printed).status());
  Remarks remarks;
  if (line.Has("--remarks")) options.remarks = &remarks;
  options.after_each = [&, then = std::move(options.after_each)](const Module& current,
                                                                 const PassRecord& record) {
    if (prints_all || std::ranges::count(printed, record.name) > 0)
      console.err << "// after " << record.name << "\n" << Print(current);
    if (line.Has("--timing"))
      console.err << absl::StrFormat("%10.3f ms  %s\n", record.seconds * 1e3, record.name);
    for (const auto& [counter, count] : record.statistics) {
      if (line.Has("--pass-stats") && count != 0)
        console.err << absl::StrFormat("%10d  %s: %s\n", count, record.name, counter);
    }
    for (const Remark& remark : std::exchange(remarks, {})) {
      console.err << current.sources.Describe(remark.location) << ": " << record.name << ": "
                  << remark.message << "\n";
      for (const Note& note : remark.notes)
        console.err << "  " << current.sources.Describe(note.location) << ": " << note.message
                    << "\n";
    }
    return then ? then(current, record) : absl::OkStatus();
  };
  return RunPasses(module, WatchPasses(module, passes), options).status();
}

namespace {

// Lean derives functions from a declaration, and calls those in its place.
bool StandsFor(std::string_view function, std::string_view declaration) {
  if (function.starts_with("_private."))
    function.remove_prefix(std::min(function.size(), function.find(".0.") + 3));
  return function == declaration || function == absl::StrCat(declaration, "._redArg") ||
         function.starts_with(absl::StrCat(declaration, "._at_."));
}

absl::Status MarkGuarantees(Module& module, const CommandLine& line) {
  for (const auto& [flag, promise] :
       {std::pair("--no-alloc", &Function::no_alloc), std::pair("--no-copy", &Function::no_copy)}) {
    for (const std::string& name : line.List(flag)) {
      bool found = false;
      for (FuncId id : module.functions()) {
        if (!module[id].is_foreign() && StandsFor(module[module[id].name], name))
          module[id].*promise = found = true;
      }
      if (found) continue;
      return UsageError(absl::StrCat(flag, " names ", Quote(name, '`'),
                                     ", but the program has no such function; a Lean declaration "
                                     "must be used, and `@[noinline]` if it is small"));
    }
  }
  return absl::OkStatus();
}

// Checks put values into cells and keep blocks off the stack, so guarantees speak of the program
// without them.
absl::Status ProveWithoutChecks(const Module& input, PipelineOptions options) {
  bool promises = false;
  for (FuncId id : input.functions())
    promises |= !input[id].is_foreign() && (input[id].no_alloc || input[id].no_copy);
  if (!promises) return absl::OkStatus();
  options.checked = false;
  RECLAIM_ASSIGN_OR_RETURN(const std::vector<Pass> passes, DefaultPipeline(input.stage, options));
  Module module = input;
  RECLAIM_RETURN_IF_ERROR(RunPasses(module, passes, {.verify_each = false}).status());
  return ProveGuarantees(module);
}

}  // namespace

absl::Status Compile(Module& module, const CommandLine& line, const Console& console,
                     PassOptions options) {
  RECLAIM_RETURN_IF_ERROR(MarkGuarantees(module, line));
  const bool manages_itself = module.stage == Stage::kExplicit;
  if (module.stage == Stage::kBuffered) RECLAIM_RETURN_IF_ERROR(CheckOwnership(module));
  const PipelineOptions pipeline{line.Has("--strip-frees"), line.Has("--checked"),
                                 line.List("--disable-pass")};
  RECLAIM_ASSIGN_OR_RETURN(const std::vector<Pass> passes, DefaultPipeline(module.stage, pipeline));
  if (pipeline.checked) RECLAIM_RETURN_IF_ERROR(ProveWithoutChecks(module, pipeline));
  options.verify_each = line.Has("--verify-each");
  RECLAIM_RETURN_IF_ERROR(RunReportedPasses(module, passes, line, console, std::move(options)));
  const auto start = std::chrono::steady_clock::now();
  EnterStep("the ownership check");
  const absl::Status status = CheckOwnership(module);
  EnterStep("a back end");
  if (line.Has("--timing")) {
    console.err << absl::StrFormat(
        "%10.3f ms  the ownership check\n",
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
            .count());
  }
  if (!status.ok()) {
    return manages_itself
               ? status
               : absl::InternalError(absl::StrCat(
                     "the ownership check rejects what the passes made:\n", status.message()));
  }
  if (!pipeline.checked) RECLAIM_RETURN_IF_ERROR(ProveGuarantees(module));
  // Inlining copies stores.
  std::set<Location> warned;
  for (const Diagnostic& warning : FindHeapCycles(module)) {
    if (warned.insert(warning.location).second)
      console.err << module.sources.Render(warning) << "\n";
  }
  return absl::OkStatus();
}

}  // namespace reclaim
