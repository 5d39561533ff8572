#include <csignal>
#include <filesystem>
#include <fstream>
#include <new>
#include <ostream>

#include "absl/strings/str_cat.h"
#include "reclaim/backends/c/emit_c.h"
#include "reclaim/backends/interpreter/interpreter.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/driver/commands.h"
#include "reclaim/driver/compile.h"
#include "reclaim/ir/text/printer.h"
#include "reclaim/system/files.h"
#include "reclaim/system/process.h"
#include "reclaim/toolchains/c/native.h"

namespace reclaim {
namespace {

InterpreterOptions InRealWorld(const Options& options, const Console& console) {
  InterpreterOptions world{options.arguments, [&](std::string_view text) { console.out << text; }};
  world.read_line = [&] {
    std::string line;
    return std::getline(console.in, line).good() ? line + "\n" : line;
  };
  world.read_file = [](const std::string& path) -> std::optional<std::string> {
    absl::StatusOr<std::string> contents = ReadFile(path, SIZE_MAX);
    return contents.ok() ? std::optional(*std::move(contents)) : std::nullopt;
  };
  world.write_file = [](const std::string& path, std::string_view contents, bool appends) {
    std::ofstream file(path, std::ios::binary | (appends ? std::ios::app : std::ios::trunc));
    return static_cast<bool>(file << contents << std::flush);
  };
  world.write_error = [&](std::string_view text) {
    console.out << std::flush;
    console.err << text;
  };
  return world;
}

absl::StatusOr<int> RunInterpreted(const Module& module, const Options& options,
                                   const Console& console) {
  // Memory that runs out from here on is the program's trap, and no error of ours.
  const std::new_handler handler = std::set_new_handler(nullptr);
  const absl::StatusOr<Outcome> run = Interpret(module, InRealWorld(options, console));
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
  if (options.stats) console.err << outcome.counters.ToJson() << "\n";
  return outcome.exit_status;
}

}  // namespace

absl::StatusOr<int> RunCommand(const Options& options, const Console& console) {
  RECLAIM_RETURN_IF_ERROR(CheckOtherFiles(options, !options.interpret));
  if (options.interpret && IsLeanInput(options))
    return UsageError("a Lean program needs Lean's runtime, and so cannot be interpreted");
  RECLAIM_ASSIGN_OR_RETURN(Program program, LoadInput(options, console, !options.interpret));
  RECLAIM_RETURN_IF_ERROR(CompileAsAsked(program.module, options, console));
  if (options.interpret) return RunInterpreted(program.module, options, console);
  RECLAIM_ASSIGN_OR_RETURN(
      const Executable executable,
      BuildExecutable(program, {.stats = options.stats, .parallel = options.parallel},
                      options.files, console));
  Process process{{executable.path}, program.environment};
  process.words.insert(process.words.end(), options.arguments.begin(), options.arguments.end());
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

absl::StatusOr<int> BuildCommand(const Options& options, const Console& console) {
  RECLAIM_ASSIGN_OR_RETURN(const std::string emit,
                           Choice("--emit", options.emit, {"exe", "c", "ir"}));
  if (emit == "exe" && !options.output) return UsageError("name the executable with -o");
  RECLAIM_RETURN_IF_ERROR(CheckOtherFiles(options, emit == "exe"));
  RECLAIM_ASSIGN_OR_RETURN(Program program, LoadInput(options, console, emit == "exe"));
  RECLAIM_RETURN_IF_ERROR(CompileAsAsked(program.module, options, console));
  const EmitCOptions emission{
      .stats = options.stats, .debug = options.debug, .parallel = options.parallel};
  CProgram emitted;
  if (emit == "c" || options.header) {
    RECLAIM_ASSIGN_OR_RETURN(emitted, EmitProgram(program, emission));
  }
  std::string output = emit == "ir" ? Print(program.module) : std::move(emitted.source);
  if (emit == "exe") {
    RECLAIM_ASSIGN_OR_RETURN(const Executable executable,
                             BuildExecutable(program, emission, options.files, console));
    RECLAIM_ASSIGN_OR_RETURN(output, ReadFile(executable.path));
  }
  if (options.header)
    RECLAIM_RETURN_IF_ERROR(WriteOutput(options, console, emitted.header, options.header));
  RECLAIM_RETURN_IF_ERROR(WriteOutput(options, console, output, options.output, emit == "exe"));
  return 0;
}

}  // namespace reclaim
