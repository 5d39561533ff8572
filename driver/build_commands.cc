#include <csignal>
#include <filesystem>
#include <fstream>
#include <new>
#include <ostream>
#include <set>

#include "absl/strings/str_cat.h"
#include "re2/re2.h"
#include "reclaim/backends/c/emit_c.h"
#include "reclaim/backends/interpreter/interpreter.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/driver/commands.h"
#include "reclaim/driver/compile.h"
#include "reclaim/ir/text/printer.h"
#include "reclaim/system/cache.h"
#include "reclaim/system/files.h"
#include "reclaim/system/process.h"
#include "reclaim/toolchains/c/native.h"
#include "reclaim/toolchains/lean/kept_build.h"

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

EmitCOptions Emission(const Options& options) {
  return {.stats = options.stats,
          .debug = options.debug,
          .parallel = options.parallel,
          .optimize = options.optimizes_nothing ? Optimize::kNothing
                      : options.optimizes_all   ? Optimize::kAllLoops
                                                : Optimize::kMostLoops};
}

absl::StatusOr<Program> LoadAndCompile(const Options& options, const Console& console,
                                       bool is_native) {
  RECLAIM_ASSIGN_OR_RETURN(Program program, LoadInput(options, console, is_native));
  RECLAIM_RETURN_IF_ERROR(CompileAsAsked(program.module, options, console));
  return program;
}

struct Built {
  Executable executable;
  std::string header;
  bool is_checked = false;
};

absl::StatusOr<Built> Build(const Options& options, const Console& console) {
  RECLAIM_ASSIGN_OR_RETURN(Cache::Place place, Cache::UsersPlace());
  const bool may_keep = IsLeanInput(options) && !WatchesPasses(options) && !options.header;
  KeptBuild kept(may_keep ? std::move(place) : Cache::Place(), options.recipe);
  RECLAIM_ASSIGN_OR_RETURN(std::optional<Executable> found, kept.Find(console));
  if (found) return Built{*std::move(found), "", options.checked};
  RECLAIM_ASSIGN_OR_RETURN(const Program program, LoadAndCompile(options, console, true));
  CProgram emitted;
  if (options.header) {
    RECLAIM_ASSIGN_OR_RETURN(emitted, EmitProgram(program, Emission(options)));
  }
  RECLAIM_ASSIGN_OR_RETURN(Executable executable,
                           BuildExecutable(program, Emission(options), options.files, console));
  if (program.origin) kept.Keep(*program.origin, executable);
  return Built{std::move(executable), std::move(emitted.header), program.module.target.checked};
}

// Each file stands alone, and is named by its contents, so that a build tool knows those it has
// seen.
absl::Status WriteFiles(const CProgram& program, const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return FileError("make", folder, error.value());
  std::vector<std::string> sources = program.parts;
  sources.push_back(program.source);
  std::set<std::filesystem::path> written;
  for (std::string& source : sources) {
    if (!program.parts.empty()) source.replace(0, source.find('\n') + 1, program.shared);
    RECLAIM_RETURN_IF_ERROR(WriteFile(
        *written.insert(folder / absl::StrCat("reclaim-", Fingerprint(source), ".c")).first,
        source));
  }
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (RE2::FullMatch(entry.path().filename().string(), R"(reclaim-[0-9a-f]+-\d+\.c)") &&
        !written.contains(entry.path()))
      std::filesystem::remove(entry.path(), error);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<int> RunCommand(const Options& options, const Console& console) {
  RECLAIM_RETURN_IF_ERROR(CheckOtherFiles(options, !options.interpret));
  if (options.interpret && IsLeanInput(options))
    return UsageError("a Lean program needs Lean's runtime, and so cannot be interpreted");
  if (options.interpret) {
    RECLAIM_ASSIGN_OR_RETURN(const Program program, LoadAndCompile(options, console, false));
    return RunInterpreted(program.module, options, console);
  }
  RECLAIM_ASSIGN_OR_RETURN(const Built built, Build(options, console));
  Process process{{built.executable.path}, built.executable.environment};
  process.words.insert(process.words.end(), options.arguments.begin(), options.arguments.end());
  console.out << std::flush;
  RECLAIM_ASSIGN_OR_RETURN(const ProcessResult result, RunProcess(process));
  if (result.status == 128 + SIGSEGV) {
    console.err << "The program crashed."
                << (built.is_checked
                        ? "\n"
                        : " If it misuses a pointer or an `any`, --checked finds the place.\n");
  }
  return result.status;
}

absl::StatusOr<int> BuildCommand(const Options& options, const Console& console) {
  RECLAIM_ASSIGN_OR_RETURN(const std::string emit,
                           Choice("--emit", options.emit, {"exe", "c", "c-files", "ir"}));
  if (emit == "exe" && !options.output) return UsageError("name the executable with -o");
  if (emit == "c-files" && options.output.value_or("-") == "-")
    return UsageError("name a folder for the files with -o");
  RECLAIM_RETURN_IF_ERROR(CheckOtherFiles(options, emit == "exe"));
  CProgram emitted;
  std::string output;
  if (emit == "exe") {
    RECLAIM_ASSIGN_OR_RETURN(Built built, Build(options, console));
    RECLAIM_ASSIGN_OR_RETURN(output, ReadFile(built.executable.path));
    emitted.header = std::move(built.header);
  } else {
    RECLAIM_ASSIGN_OR_RETURN(const Program program, LoadAndCompile(options, console, false));
    if (emit != "ir" || options.header) {
      const Progress progress(console, "Emitting C");
      EmitCOptions emission = Emission(options);
      emission.split = emit == "c-files";
      RECLAIM_ASSIGN_OR_RETURN(emitted, EmitProgram(program, emission));
    }
    output = emit == "ir" ? Print(program.module) : emitted.source;
  }
  if (options.header)
    RECLAIM_RETURN_IF_ERROR(WriteOutput(options, console, emitted.header, options.header));
  RECLAIM_RETURN_IF_ERROR(
      emit == "c-files" ? WriteFiles(emitted, *options.output)
                        : WriteOutput(options, console, output, options.output, emit == "exe"));
  return 0;
}

}  // namespace reclaim
