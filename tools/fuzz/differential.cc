#include "reclaim/tools/fuzz/differential.h"

#include <random>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "reclaim/analysis/ownership_check.h"
#include "reclaim/backends/c/emit_c.h"
#include "reclaim/backends/interpreter/interpreter.h"
#include "reclaim/base/status.h"
#include "reclaim/driver/files.h"
#include "reclaim/driver/passes.h"
#include "reclaim/driver/pipeline.h"
#include "reclaim/driver/process.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/ir/text/printer.h"
#include "reclaim/ir/verifier.h"

namespace reclaim {
namespace {

using absl::StrCat;

constexpr int64_t kMaxSteps = 200'000;

absl::Status Mismatch(std::string_view step, std::string_view what) {
  return absl::InternalError(StrCat("after `", step, "`: ", what));
}

absl::StatusOr<Outcome> RunAndCompare(const Module& module, const Outcome& expected,
                                      std::string_view step) {
  RECLAIM_ASSIGN_OR_RETURN(Outcome actual, Interpret(module, {.max_steps = 20 * kMaxSteps}));
  if (actual.kind != expected.kind || actual.message != expected.message ||
      actual.exit_status != expected.exit_status) {
    return Mismatch(step, StrCat("the program ends differently:\n\"", actual.message,
                                 "\" instead of \"", expected.message, "\""));
  }
  if (actual.output != expected.output) return Mismatch(step, "the output differs");
  if (module.stage == Stage::kExplicit && actual.counters.leaked != 0)
    return Mismatch(step, "the program leaks");
  return actual;
}

absl::Status CheckText(const Module& module, std::string_view step) {
  const std::string text = Print(module);
  const absl::StatusOr<Module> again = Parse(text);
  if (!again.ok())
    return Mismatch(step, StrCat("the printed module does not parse:\n", again.status().message()));
  return Print(*again) == text ? absl::OkStatus()
                               : Mismatch(step, "the module prints differently once it was parsed");
}

absl::Status RunNatively(const Module& module, const Outcome& expected, const CCompiler& compiler) {
  RECLAIM_ASSIGN_OR_RETURN(const CProgram program, EmitC(module, {.stats = true}));
  RECLAIM_ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Create());
  RECLAIM_ASSIGN_OR_RETURN(const NativeProgram built, CompileC(compiler, {program}, folder.path()));
  if (!built.warnings.empty())
    return Mismatch("cc", StrCat("the C compiler warns:\n", built.warnings));
  const Process process{.words = {built.executable},
                        .output = folder.path() / "out",
                        .errors = folder.path() / "err"};
  RECLAIM_ASSIGN_OR_RETURN(const ProcessResult result, RunProcess(process));
  RECLAIM_ASSIGN_OR_RETURN(const std::string output, ReadFile(process.output));
  RECLAIM_ASSIGN_OR_RETURN(const std::string errors, ReadFile(process.errors));
  if (result.status != expected.exit_status || !absl::StrContains(errors, expected.message))
    return Mismatch("cc", StrCat("the program ends differently:\n", errors));
  if (output != expected.output) return Mismatch("cc", "the output differs");
  const std::string counters = expected.counters.ToJson() + "\n";
  if (expected.kind == Outcome::Kind::kExited && errors != counters)
    return Mismatch("cc", StrCat("the counters differ:\n", errors, counters));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Comparison> CompareAcrossPasses(Module module, absl::Span<const Pass> passes,
                                               const CCompiler* compiler) {
  Comparison comparison;
  RECLAIM_ASSIGN_OR_RETURN(const Outcome expected, Interpret(module, {.max_steps = kMaxSteps}));
  if (expected.kind > Outcome::Kind::kTrapped) return comparison;
  comparison.conclusive = true;
  comparison.trapped = expected.kind == Outcome::Kind::kTrapped;
  Outcome latest = expected;
  Stage stage = module.stage;
  const auto after_each = [&](const Module& current, const PassRecord& record) -> absl::Status {
    const bool new_stage = std::exchange(stage, current.stage) != current.stage;
    if (record.fired()) comparison.fired.insert(record.name);
    if (!record.fired() && !new_stage) return absl::OkStatus();
    if (const absl::Status status = Verify(current); !status.ok())
      return Mismatch(record.name, StrCat("the module does not verify:\n", status.message()));
    if (const absl::Status status =
            stage >= Stage::kBuffered ? CheckOwnership(current) : absl::OkStatus();
        !status.ok()) {
      return Mismatch(record.name, StrCat("the checker objects:\n", status.message()));
    }
    RECLAIM_ASSIGN_OR_RETURN(latest, RunAndCompare(current, expected, record.name));
    return absl::OkStatus();
  };
  RECLAIM_RETURN_IF_ERROR(
      RunPasses(module, passes, {.verify_each = false, .after_each = after_each}).status());
  RECLAIM_RETURN_IF_ERROR(CheckText(module, "the last pass"));
  if (compiler != nullptr) RECLAIM_RETURN_IF_ERROR(RunNatively(module, latest, *compiler));
  comparison.result = std::move(module);
  return comparison;
}

std::vector<Pass> PipelineForSeed(uint64_t seed) {
  std::mt19937_64 random(~seed);
  PipelineOptions options{.strip_frees = random() % 4 == 0, .checked = random() % 8 == 0};
  const bool leaves_out = random() % 2 == 0;
  for (const Pass& pass : AllPasses()) {
    if (leaves_out && !pass.required && random() % 4 == 0) options.disabled.emplace_back(pass.name);
  }
  return *DefaultPipeline(Stage::kOpen, options);
}

CCompiler SanitizingCompiler() {
  CCompiler compiler = CCompiler::FromEnvironment();
  compiler.flags.insert(compiler.flags.begin(),
                        {"-O0", "-std=c11", "-Wall", "-Wextra", "-fsanitize=address,undefined",
                         "-fno-sanitize-recover=all"});
  return compiler;
}

}  // namespace reclaim
