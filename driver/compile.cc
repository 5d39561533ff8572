#include "reclaim/driver/compile.h"

#include <chrono>

#include "absl/strings/str_format.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/text/printer.h"
#include "reclaim/pipeline/compile.h"
#include "reclaim/pipeline/faults.h"
#include "reclaim/pipeline/passes.h"

namespace reclaim {
namespace {

void PrintRemarks(const Remarks& remarks, std::string_view pass, const Sources& sources,
                  const Console& console) {
  for (const Remark& remark : remarks) {
    // What a group of passes says comes to light only after the next pass.
    const bool is_of_group = remark.topic == Remark::Topic::kLimit && !remark.location.known();
    if (!is_of_group) console.err << sources.Describe(remark.location) << ": " << pass << ": ";
    console.err << remark.message << "\n";
    for (const Note& note : remark.notes)
      console.err << "  " << sources.Describe(note.location) << ": " << note.message << "\n";
  }
}

// Adds the printing to `passes`. `remarks` holds those of one pass at a time.
absl::Status Report(const Options& options, const Console& console, Remarks& remarks,
                    PassOptions& passes) {
  std::vector<std::string> printed = options.print_ir_after;
  const bool prints_all = std::erase(printed, "all") > 0;
  RECLAIM_RETURN_IF_ERROR(PassesNamed(printed).status());
  if (options.remarks) passes.remarks = &remarks;
  passes.before_each = WatchPass;
  passes.after_each = [&, printed, prints_all, then = std::move(passes.after_each)](
                          const Module& module, const PassRecord& record) {
    if (prints_all || std::ranges::count(printed, record.name) > 0)
      console.err << "// after " << record.name << "\n" << Print(module);
    console.SayTime(record.seconds, record.name);
    for (const auto& [counter, count] : record.statistics) {
      if (options.pass_stats && count != 0)
        console.err << absl::StrFormat("%10d  %s: %s\n", count, record.name, counter);
    }
    PrintRemarks(std::exchange(remarks, {}), record.name, module.sources, console);
    return then ? then(module, record) : absl::OkStatus();
  };
  return absl::OkStatus();
}

}  // namespace

bool WatchesPasses(const Options& options) {
  return options.remarks || options.pass_stats || !options.print_ir_after.empty();
}

absl::Status RunNamedPasses(Module& module, absl::Span<const std::string> names,
                            const Options& options, const Console& console) {
  RECLAIM_ASSIGN_OR_RETURN(const std::vector<Pass> named, PassesNamed(names));
  Remarks remarks;
  PassOptions passes;
  RECLAIM_RETURN_IF_ERROR(Report(options, console, remarks, passes));
  return RunPasses(module, named, passes).status();
}

absl::Status CompileAsAsked(Module& module, const Options& options, const Console& console,
                            PassOptions passes) {
  Remarks remarks;
  RECLAIM_RETURN_IF_ERROR(Report(options, console, remarks, passes));
  passes.verify_each = options.verify_each;
  using Clock = std::chrono::steady_clock;
  std::optional<std::pair<std::string_view, Clock::time_point>> running;
  const auto enter = [&](std::string_view step) {
    EnterStep(step);
    if (running)
      console.SayTime(std::chrono::duration<double>(Clock::now() - running->second).count(),
                      running->first);
    running = {step, Clock::now()};
  };
  std::optional<Progress> progress;
  if (!WatchesPasses(options) && !options.timing) {
    progress.emplace(console, "Optimising");
    passes.before_each = [&](const Module& current, const Pass& pass) {
      WatchPass(current, pass);
      progress->Show(pass.name);
    };
  }
  std::vector<Diagnostic> warnings;
  RECLAIM_RETURN_IF_ERROR(Compile(
      module, {options.strip_frees, options.checked, options.disabled_passes, options.no_alloc,
               options.no_copy, std::move(passes), enter, options.no_warnings ? nullptr : &warnings,
               options.command == kBuild, options.parallel, !options.optimizes_nothing}));
  progress.reset();
  EnterStep("a back end");
  for (const Diagnostic& warning : warnings) console.err << module.sources.Render(warning) << "\n";
  return absl::OkStatus();
}

}  // namespace reclaim
