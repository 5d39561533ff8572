#include "reclaim/tools/fuzz/differential.h"

#include <algorithm>
#include <random>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "reclaim/analysis/ownership_check.h"
#include "reclaim/backends/c/emit_c.h"
#include "reclaim/backends/c/limits.h"
#include "reclaim/backends/interpreter/interpreter.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/ir/text/printer.h"
#include "reclaim/ir/verifier.h"
#include "reclaim/pipeline/passes.h"
#include "reclaim/pipeline/pipeline.h"
#include "reclaim/system/files.h"
#include "reclaim/system/process.h"
#include "reclaim/tools/fuzz/foreign.h"
#include "reclaim/transforms/share_captures.h"

namespace reclaim {
namespace {

using absl::StrCat;
using fuzz::Destructors;

constexpr int64_t kMaxSteps = 200'000;

absl::Status Mismatch(std::string_view step, std::string_view what) {
  return absl::InternalError(StrCat("after `", step, "`: ", what));
}

std::string Difference(std::string_view actual, std::string_view expected) {
  const size_t same = std::ranges::mismatch(actual, expected).in1 - actual.begin();
  const size_t from = same - std::min<size_t>(same, 40);
  return StrCat(Quote(actual.substr(from, 120)), " instead of\n",
                Quote(expected.substr(from, 120)));
}

absl::StatusOr<Outcome> Run(const Module& module, int64_t max_steps, Destructors destructors) {
  return Interpret(module, fuzz::WithForeignCalls(
                               {.max_steps = max_steps, .collects_at_once = true}, destructors));
}

absl::StatusOr<Outcome> RunAndCompare(const Module& module, const Outcome& expected,
                                      std::string_view step,
                                      Destructors destructors = Destructors::kPrint) {
  RECLAIM_ASSIGN_OR_RETURN(Outcome actual, Run(module, 20 * kMaxSteps, destructors));
  if (actual.kind != expected.kind || actual.message != expected.message ||
      actual.exit_status != expected.exit_status) {
    return Mismatch(step, StrCat("the program ends differently:\n\"", actual.message,
                                 "\" instead of \"", expected.message, "\""));
  }
  if (actual.output != expected.output)
    return Mismatch(step,
                    StrCat("the output differs:\n", Difference(actual.output, expected.output)));
  if (module.stage == Stage::kExplicit && actual.counters.leaked != 0)
    return Mismatch(step, "the program leaks");
  return actual;
}

// What the program does once it has destructors, with no more passes than give it its meaning.
absl::StatusOr<Outcome> RunWithDestructors(Module module, const Pipeline& pipeline,
                                           const Outcome& without) {
  std::vector<Pass> needed;
  bool is_open = true;
  for (const PassGroup& group : pipeline) {
    for (const Pass& pass : group.passes) {
      if (pass.required || is_open) needed.push_back(pass);
      is_open &= !pass.required;
    }
  }
  RECLAIM_RETURN_IF_ERROR(RunPasses(module, needed, {.verify_each = false}).status());
  RECLAIM_RETURN_IF_ERROR(
      RunAndCompare(module, without, "the required passes", Destructors::kQuiet).status());
  return Run(module, 20 * kMaxSteps, Destructors::kPrint);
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
  // Some programs go through the code for threads, some are treated as very large ones, and some
  // are not optimised.
  const size_t choice = CountInstructions(module);
  const c::Limits tight{.unrepeated = 0,
                        .shallow = 0,
                        .busiest = 20,
                        .function = 10,
                        .repeated = choice % 50,
                        .piece = 1 + choice % 17,
                        .params = choice % 4,
                        .table = 2,
                        .one_file = choice % 5 == 0 ? 0 : SIZE_MAX};
  RECLAIM_ASSIGN_OR_RETURN(
      const CProgram program,
      c::EmitWithin(choice % 3 == 0 ? c::Limits() : tight, module,
                    {.stats = true,
                     .split = true,
                     .parallel = choice % 2 == 0,
                     .optimize = choice % 7 < 2 ? Optimize::kNothing : Optimize::kMostLoops}));
  RECLAIM_ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Create());
  NativeJob job{program};
  if (module.num_opaques() > 0) {
    RECLAIM_RETURN_IF_ERROR(WriteFile(job.other_files.emplace_back(folder.path() / "foreign.c"),
                                      fuzz::ForeignSource()));
  }
  RECLAIM_ASSIGN_OR_RETURN(const NativeProgram built, CompileC(compiler, job, folder.path()));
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
  if (output != expected.output)
    return Mismatch("cc", StrCat("the output differs:\n", Difference(output, expected.output)));
  const std::string counters = expected.counters.ToJson() + "\n";
  if (expected.kind == Outcome::Kind::kExited && errors != counters)
    return Mismatch("cc", StrCat("the counters differ:\n", errors, counters));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Comparison> CompareAcrossPasses(Module module, const Pipeline& pipeline,
                                               const CCompiler* compiler) {
  Comparison comparison;
  RECLAIM_ASSIGN_OR_RETURN(const Outcome expected, Run(module, kMaxSteps, Destructors::kQuiet));
  if (expected.kind > Outcome::Kind::kTrapped) return comparison;
  comparison.conclusive = true;
  comparison.trapped = expected.kind == Outcome::Kind::kTrapped;
  Outcome latest = expected, in_the_end = expected;
  if (module.num_opaques() > 0) {
    RECLAIM_ASSIGN_OR_RETURN(in_the_end, RunWithDestructors(module, pipeline, expected));
    comparison.ran_destructors = in_the_end.output != expected.output;
  }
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
    RECLAIM_ASSIGN_OR_RETURN(
        latest,
        RunAndCompare(current, stage == Stage::kExplicit ? in_the_end : expected, record.name));
    return absl::OkStatus();
  };
  RECLAIM_RETURN_IF_ERROR(
      RunPipeline(module, pipeline, {.verify_each = false, .after_each = after_each}).status());
  RECLAIM_RETURN_IF_ERROR(CheckText(module, "the last pass"));
  if (compiler != nullptr) RECLAIM_RETURN_IF_ERROR(RunNatively(module, latest, *compiler));
  comparison.result = std::move(module);
  return comparison;
}

Pipeline PipelineForSeed(uint64_t seed) {
  std::mt19937_64 random(~seed);
  PipelineOptions options{.strip_frees = random() % 4 == 0, .checked = random() % 8 == 0};
  const bool leaves_out = random() % 2 == 0;
  for (const Pass& pass : AllPasses()) {
    if (leaves_out && !pass.required && random() % 4 == 0) options.disabled.emplace_back(pass.name);
  }
  options.parallel = random() % 4 == 0;
  options.optimizes = random() % 32 != 0;
  Pipeline pipeline = *DefaultPipeline(Stage::kOpen, options);
  // No random program has as many nested functions as this pass waits for.
  const Pass eager = ShareCapturesPass({.few_nested = 1, .most_captured = random() % 3});
  for (PassGroup& group : pipeline) {
    const auto pass = std::ranges::find(group.passes, eager.name, &Pass::name);
    if (pass != group.passes.end() && random() % 4 == 0) *pass = eager;
  }
  return pipeline;
}

CCompiler SanitizingCompiler() {
  CCompiler compiler = CCompiler::FromEnvironment();
  compiler.flags.insert(
      compiler.flags.begin(),
      {"-O0", "-std=c11", "-Wall", "-Wextra", "-fsanitize=address,undefined",
       "-fno-sanitize-recover=all", "-DRC_COLLECT_AT_ONCE", "-DRC_MIN_SHARED_WORK=0"});
  return compiler;
}

}  // namespace reclaim
