#include "reclaim/toolchains/lean/lean_trial.h"

#include <sstream>

#include "absl/strings/str_cat.h"
#include "re2/re2.h"
#include "reclaim/base/status.h"
#include "reclaim/frontends/lean/export_format.h"
#include "reclaim/pipeline/compile.h"
#include "reclaim/system/cache.h"
#include "reclaim/toolchains/lean/lean_program.h"

namespace reclaim {

// The text of SelfTest.lean.
std::string_view LeanSelfTestSource();

namespace {

// What SelfTest.lean allocates at the least.
constexpr int kLeastAllocations = 1000;

absl::StatusOr<Captured> BuildAndRun(const LeanToolchain& lean, bool counts) {
  RECLAIM_ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Create());
  const std::filesystem::path file = lean.cache() / "SelfTest.lean";
  RECLAIM_RETURN_IF_ERROR(WriteFile(file, LeanSelfTestSource()));
  // Another release may warn of what it has deprecated.
  std::stringstream unheard;
  RECLAIM_ASSIGN_OR_RETURN(Program program, LoadLeanProgram(lean, {.file = file, .counts = counts},
                                                            {unheard, unheard, unheard}));
  RECLAIM_RETURN_IF_ERROR(Compile(program.module));
  RECLAIM_ASSIGN_OR_RETURN(const CProgram emitted,
                           EmitC(program.module, {.stats = counts, .runtime = &*program.runtime}));
  // The user's flags are for the user's program.
  RECLAIM_ASSIGN_OR_RETURN(
      const NativeProgram built,
      CompileC({CCompiler::FromEnvironment().command, {"-O1"}},
               {.program = emitted, .recipe = program.recipe}, scratch.path()));
  return Capture({{built.executable}, {"LEAN_STACK_SIZE_KB=8192"}});
}

}  // namespace

absl::Status SelfTest(const LeanToolchain& lean, bool counts, const Console& console) {
  const std::filesystem::path passed =
      lean.cache() /
      absl::StrCat(counts ? "counts-" : "works-",
                   Fingerprint(absl::StrCat(LeanSelfTestSource(), LeanRuntimeText().header,
                                            LeanRuntimeText().source, LeanExporterSource())));
  if (ReadFile(passed).ok()) return absl::OkStatus();
  const Progress progress(console, "Testing this Lean (once)");
  const absl::StatusOr<Captured> said = BuildAndRun(lean, counts);
  if (!said.ok()) {
    return absl::FailedPreconditionError(
        absl::StrCat(said.status().message(), "\nnote: this was Reclaim's own test of the Lean in ",
                     lean.prefix().string(), ", before your program"));
  }
  if (said->status != 0 || said->output != "all hold\n") {
    return lean.Refusal(absl::StrCat("Reclaim's self-test ends with status ", said->status),
                        said->output + said->errors);
  }
  if (int allocations = 0;
      counts &&
      (!RE2::PartialMatch(said->errors, R"("allocations":(\d+),.*"leaked":0,)", &allocations) ||
       allocations < kLeastAllocations)) {
    return lean.Refusal("--stats and --profile cannot see all that its runtime allocates and frees",
                        said->errors);
  }
  WriteFile(passed, "").IgnoreError();
  return absl::OkStatus();
}

}  // namespace reclaim
