#include <csignal>
#include <filesystem>
#include <new>
#include <ostream>

#include "absl/strings/str_cat.h"
#include "reclaim/backends/c/emit_c.h"
#include "reclaim/backends/interpreter/interpreter.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/driver/commands.h"
#include "reclaim/driver/compile.h"
#include "reclaim/driver/files.h"
#include "reclaim/driver/lean_input.h"
#include "reclaim/driver/native.h"
#include "reclaim/driver/process.h"
#include "reclaim/ir/text/printer.h"

namespace reclaim {
namespace {

absl::StatusOr<int> RunInterpreted(const Module& module, const CommandLine& line,
                                   const Console& console) {
  // Memory that runs out from here on is the program's trap, and no error of ours.
  const std::new_handler handler = std::set_new_handler(nullptr);
  const absl::StatusOr<Outcome> run =
      Interpret(module, {line.arguments, [&](std::string_view text) { console.out << text; }});
  std::set_new_handler(handler);
  RECLAIM_RETURN_IF_ERROR(run.status());
  const Outcome& outcome = *run;
  if (!(console.out << std::flush)) {
    console.err << "trap: the output could not be written\n";
    return 2;
  }
  if (outcome.kind != Outcome::Kind::kExited) {
    console.err << (outcome.location.known() ? module.sources.Describe(outcome.location) + ": "
                                             : "")
                << "trap: " << outcome.message << "\n";
  }
  if (line.Has("--stats")) console.err << outcome.counters.ToJson() << "\n";
  return outcome.exit_status;
}

}  // namespace

absl::StatusOr<int> RunCommand(const CommandLine& line, const Console& console) {
  RECLAIM_RETURN_IF_ERROR(CheckOtherFiles(line, !line.Has("--interpret")));
  if (line.Has("--interpret") && IsLeanInput(line))
    return UsageError("a Lean program needs Lean's runtime, and so cannot be interpreted");
  RECLAIM_ASSIGN_OR_RETURN(Program program, LoadInput(line, console, !line.Has("--interpret")));
  RECLAIM_RETURN_IF_ERROR(Compile(program.module, line, console));
  if (line.Has("--interpret")) return RunInterpreted(program.module, line, console);
  RECLAIM_ASSIGN_OR_RETURN(const Executable executable,
                           BuildExecutable(program, {.stats = line.Has("--stats")}, line, console));
  Process process{{executable.path}, program.environment};
  process.words.insert(process.words.end(), line.arguments.begin(), line.arguments.end());
  console.out << std::flush;
  RECLAIM_ASSIGN_OR_RETURN(const ProcessResult result, RunProcess(process));
  if (result.status == 128 + SIGSEGV) {
    console.err << "The program crashed."
                << (program.module.target.checked
                        ? "\n"
                        : " If it misuses a pointer or an `any`, --checked finds the place.\n");
  }
  return result.status;
}

absl::StatusOr<int> BuildCommand(const CommandLine& line, const Console& console) {
  RECLAIM_ASSIGN_OR_RETURN(const std::string emit, line.Choice("--emit", {"exe", "c", "ir"}));
  if (emit == "exe" && !line.Has("-o")) return UsageError("name the executable with -o");
  RECLAIM_RETURN_IF_ERROR(CheckOtherFiles(line, emit == "exe"));
  RECLAIM_ASSIGN_OR_RETURN(Program program, LoadInput(line, console, emit == "exe"));
  RECLAIM_RETURN_IF_ERROR(Compile(program.module, line, console));
  const EmitCOptions options{.stats = line.Has("--stats")};
  CProgram emitted;
  if (emit == "c" || line.Has("--header")) {
    RECLAIM_ASSIGN_OR_RETURN(emitted, EmitProgram(program, options));
  }
  std::string output = emit == "ir" ? Print(program.module) : std::move(emitted.source);
  if (emit == "exe") {
    RECLAIM_ASSIGN_OR_RETURN(const Executable executable,
                             BuildExecutable(program, options, line, console));
    RECLAIM_ASSIGN_OR_RETURN(output, ReadFile(executable.path));
  }
  if (line.Has("--header"))
    RECLAIM_RETURN_IF_ERROR(WriteOutput(line, console, emitted.header, "--header"));
  RECLAIM_RETURN_IF_ERROR(WriteOutput(line, console, output, "-o", emit == "exe"));
  return 0;
}

}  // namespace reclaim
