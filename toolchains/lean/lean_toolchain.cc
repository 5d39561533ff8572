#include "reclaim/toolchains/lean/lean_toolchain.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "reclaim/base/status.h"
#include "reclaim/system/cache.h"

namespace reclaim {
namespace {

namespace fs = std::filesystem;
using absl::StrCat;

std::string Advice() {
  return StrCat("Reclaim is tested with Lean ", LeanToolchain::kTestedVersion,
                ". Install that with `micromamba create -n lean -c conda-forge lean4=",
                LeanToolchain::kTestedVersion,
                "`, and put its `lean` on PATH, or name it with --lean.");
}

absl::StatusOr<std::string> Ask(const std::string& command, const char* question,
                                const fs::path& folder) {
  const std::string program =
      absl::StrContains(command, '/') ? fs::absolute(command).string() : command;
  const absl::StatusOr<Captured> said = Capture({.words = {program, question}, .folder = folder});
  if (said.ok() && said->status == 0 && !said->output.empty())
    return std::string(absl::StripAsciiWhitespace(said->output));
  return absl::FailedPreconditionError(StrCat(said.ok() ? said->errors : "",
                                              "error: Lean input needs Lean, and `", command, " ",
                                              question, "` gives no answer.\n", Advice()));
}

// Changes when another Lean is installed in the same place.
std::string Identity(const fs::path& prefix, std::string_view version) {
  std::string identity = StrCat(prefix.string(), "\n", version);
  for (const char* file : {"bin/lean", "lib/lean/libleanrt.a", "include/lean/lean.h",
                           "include/lean/config.h", "lib/lean/Init/Prelude.olean"}) {
    std::error_code ignored;
    absl::StrAppend(&identity, "\n", fs::file_size(prefix / file, ignored), " ",
                    fs::last_write_time(prefix / file, ignored).time_since_epoch().count());
  }
  return Fingerprint(identity);
}

}  // namespace

absl::StatusOr<LeanToolchain> LeanToolchain::Find(const std::string& command,
                                                  const fs::path& folder) {
  LeanToolchain lean;
  RECLAIM_ASSIGN_OR_RETURN(lean.version_, Ask(command, "--version", folder));
  RECLAIM_ASSIGN_OR_RETURN(lean.prefix_, Ask(command, "--print-prefix", folder));
  std::error_code ignored;
  if (!fs::exists(lean.prefix_ / "include/lean/lean.h", ignored))
    return lean.Refusal("it has no include/lean/lean.h", "");
  lean.cache_ = CacheFolder() / "exports" / Identity(lean.prefix_, lean.version_);
  fs::create_directories(lean.cache_, ignored);
  if (!WriteFile(lean.cache_ / "version", lean.version_).ok()) {
    RECLAIM_ASSIGN_OR_RETURN(TemporaryFolder temporary, TemporaryFolder::Create());
    lean.temporary_ = std::make_shared<TemporaryFolder>(std::move(temporary));
    lean.cache_ = lean.temporary_->path();
  }
  return lean;
}

Process LeanToolchain::Tool(std::string_view name, std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), prefix_ / "bin" / name);
  // The user's size of the stack is for the program that is built, and too little for a compiler.
  return {std::move(arguments),
          {StrCat("PATH=", EnvironmentVariable("PATH"), ":", (prefix_ / "bin").string()),
           "LEAN_SYSROOT=" + prefix_.string(), "LEAN_STACK_SIZE_KB=1048576"}};
}

absl::StatusOr<Process> LeanToolchain::Script(std::string_view purpose, std::string_view source,
                                              std::string_view module_path,
                                              const Console& console) const {
  const fs::path folder = cache_ / Fingerprint(source), compiled = folder / "ReclaimScript.olean";
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  RECLAIM_RETURN_IF_ERROR(WriteFile(folder / "Run.lean", "import ReclaimScript\n"));
  if (!fs::exists(compiled, ignored)) {
    const Progress progress(console, StrCat("Preparing ", purpose, " (once)"));
    RECLAIM_ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Create());
    RECLAIM_RETURN_IF_ERROR(WriteFile(scratch.path() / "ReclaimScript.lean", source));
    Process compile = Tool("lean", {"ReclaimScript.lean", "-o", "ReclaimScript.olean"});
    compile.folder = scratch.path();
    RECLAIM_ASSIGN_OR_RETURN(const Captured said, Capture(compile));
    if (said.status != 0)
      return Refusal(StrCat(purpose, " does not compile with it"), said.output + said.errors);
    RECLAIM_ASSIGN_OR_RETURN(const std::string contents,
                             ReadFile(scratch.path() / "ReclaimScript.olean"));
    RECLAIM_RETURN_IF_ERROR(WriteFile(compiled, contents));
  }
  Process run = Tool("lean", {"--run", folder / "Run.lean"});
  run.environment.push_back(
      StrCat("LEAN_PATH=", folder.string(), module_path.empty() ? "" : ":", module_path));
  return run;
}

absl::Status LeanToolchain::Refusal(std::string_view why, std::string_view details) const {
  return absl::FailedPreconditionError(StrCat(
      "error: cannot use ", version_, " in ", prefix_.string(), ": ", why,
      details.empty() ? "." : ":\n", absl::StripTrailingAsciiWhitespace(details), "\n", Advice()));
}

}  // namespace reclaim
