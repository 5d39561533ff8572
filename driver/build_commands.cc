#include <csignal>
#include <filesystem>
#include <ostream>

#include "absl/strings/str_cat.h"
#include "reclaim/backends/c/emit_c.h"
#include "reclaim/backends/interpreter/interpreter.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/driver/c_compiler.h"
#include "reclaim/driver/commands.h"
#include "reclaim/driver/compile.h"
#include "reclaim/driver/system.h"
#include "reclaim/ir/text/printer.h"

namespace reclaim {
namespace {

absl::StatusOr<int> RunInterpreted(const Module& module, const CommandLine& line,
                                   const Console& console) {
  RECLAIM_ASSIGN_OR_RETURN(
      const Outcome outcome,
      Interpret(module, {line.arguments, [&](std::string_view text) { console.out << text; }}));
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

absl::Status CheckOtherFiles(const CommandLine& line, bool links) {
  for (size_t i = 1; i < line.files.size(); ++i) {
    const std::filesystem::path extension = std::filesystem::path(line.files[i]).extension();
    if (links &&
        (extension == ".c" || extension == ".o" || extension == ".a" || extension == ".so"))
      continue;
    return UsageError(absl::StrCat(
        "cannot use ", Quote(line.files[i]),
        ": only C files, objects and libraries can follow the input, and only in a native "
        "build; the program's arguments go after `--`"));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::filesystem::path> BuildExecutable(const Module& module, const CProgram& program,
                                                      const CommandLine& line,
                                                      const Console& console,
                                                      const TemporaryFolder& folder) {
  if (!module.main.valid() && line.files.size() == 1) {
    return UsageError(
        "the program has no `main`; give a C file that has one, or build with --emit=c");
  }
  const NativeJob job{program,
                      {line.files.begin() + 1, line.files.end()},
                      std::filesystem::path(line.files[0]).stem().string() + ".h"};
  RECLAIM_ASSIGN_OR_RETURN(const NativeProgram built,
                           CompileC(CCompiler::FromEnvironment(), job, folder.path()));
  console.err << built.warnings;
  return built.executable;
}

}  // namespace

absl::StatusOr<int> RunCommand(const CommandLine& line, const Console& console) {
  RECLAIM_RETURN_IF_ERROR(CheckOtherFiles(line, !line.Has("--interpret")));
  RECLAIM_ASSIGN_OR_RETURN(Module module, LoadInput(line, console));
  RECLAIM_RETURN_IF_ERROR(Compile(module, line, console));
  if (line.Has("--interpret")) return RunInterpreted(module, line, console);
  RECLAIM_ASSIGN_OR_RETURN(const CProgram program, EmitC(module, {.stats = line.Has("--stats")}));
  RECLAIM_ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Create());
  RECLAIM_ASSIGN_OR_RETURN(const std::filesystem::path executable,
                           BuildExecutable(module, program, line, console, folder));
  Process process{{executable}};
  process.words.insert(process.words.end(), line.arguments.begin(), line.arguments.end());
  console.out << std::flush;
  RECLAIM_ASSIGN_OR_RETURN(const ProcessResult result, RunProcess(process));
  if (result.status == 128 + SIGSEGV)
    console.err << "The program crashed. If it accesses memory through pointers, --checked finds "
                   "the place.\n";
  return result.status;
}

absl::StatusOr<int> BuildCommand(const CommandLine& line, const Console& console) {
  RECLAIM_ASSIGN_OR_RETURN(const std::string emit, line.Choice("--emit", {"exe", "c", "ir"}));
  if (emit == "exe" && !line.Has("-o")) return UsageError("name the executable with -o");
  RECLAIM_RETURN_IF_ERROR(CheckOtherFiles(line, emit == "exe"));
  RECLAIM_ASSIGN_OR_RETURN(Module module, LoadInput(line, console));
  RECLAIM_RETURN_IF_ERROR(Compile(module, line, console));
  CProgram program;
  if (emit != "ir" || line.Has("--header")) {
    RECLAIM_ASSIGN_OR_RETURN(program, EmitC(module, {.stats = line.Has("--stats")}));
  }
  std::string output = emit == "ir" ? Print(module) : program.source;
  if (emit == "exe") {
    RECLAIM_ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Create());
    RECLAIM_ASSIGN_OR_RETURN(const std::filesystem::path executable,
                             BuildExecutable(module, program, line, console, folder));
    RECLAIM_ASSIGN_OR_RETURN(output, ReadFile(executable));
  }
  if (line.Has("--header"))
    RECLAIM_RETURN_IF_ERROR(WriteOutput(line, console, program.header, "--header"));
  RECLAIM_RETURN_IF_ERROR(WriteOutput(line, console, output, "-o", emit == "exe"));
  return 0;
}

}  // namespace reclaim
