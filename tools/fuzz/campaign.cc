#include "reclaim/tools/fuzz/campaign.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "reclaim/backends/interpreter/interpreter.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/ir/text/printer.h"
#include "reclaim/pipeline/passes.h"
#include "reclaim/tools/fuzz/differential.h"
#include "reclaim/tools/fuzz/foreign.h"
#include "reclaim/tools/fuzz/generator.h"
#include "reclaim/tools/fuzz/shrink.h"

namespace reclaim {
namespace {

std::string_view Headline(const absl::Status& status) {
  return status.message().substr(0, status.message().find('\n'));
}

std::string PassesThatRun(Module module, const Pipeline& pipeline) {
  std::vector<std::string_view> names;
  const auto note = [&](const Module&, const Pass& pass) { names.push_back(pass.name); };
  RunPipeline(module, pipeline, {.before_each = note}).IgnoreError();
  return absl::StrJoin(names, ",");
}

absl::Status TrySeed(uint64_t seed, const CampaignOptions& options, CampaignReport& report) {
  const std::string text = GenerateProgram(seed);
  const absl::StatusOr<Module> module = Parse(text);
  if (!module.ok())
    return absl::InternalError(
        absl::StrCat("the generator is wrong: ", module.status().message(), "\n", text));
  const Pipeline passes = PipelineForSeed(seed);
  const CCompiler compiler = SanitizingCompiler();
  const absl::StatusOr<Comparison> comparison =
      CompareAcrossPasses(*module, passes, options.native ? &compiler : nullptr);
  if (!comparison.ok()) {
    const bool needs_compiler = Headline(comparison.status()).starts_with("after `cc`");
    const auto still_fails = [&](const Module& candidate) {
      return Headline(CompareAcrossPasses(candidate, passes, needs_compiler ? &compiler : nullptr)
                          .status()) == Headline(comparison.status());
    };
    return absl::InternalError(absl::StrCat(
        comparison.status().message(), "\n// --passes=", PassesThatRun(*module, passes), "\n",
        options.shrink ? Print(Shrink(*module, still_fails)) : text));
  }
  if (!comparison->conclusive) {
    RECLAIM_ASSIGN_OR_RETURN(const Outcome outcome,
                             Interpret(*module, fuzz::WithForeignCalls({.max_steps = 200'000},
                                                                       fuzz::Destructors::kQuiet)));
    if (outcome.kind == Outcome::Kind::kFaulted)
      return absl::InternalError(
          absl::StrCat("the generator is wrong: ",
                       module->sources.Error(outcome.location, outcome.message).message()));
    ++report.too_long;
    return absl::OkStatus();
  }
  ++report.compared;
  report.with_destructors += comparison->ran_destructors ? 1 : 0;
  report.trapped += comparison->trapped ? 1 : 0;
  for (const std::string_view name : comparison->fired) ++report.fired[name];
  std::mt19937_64 random(seed);
  return options.mutants_per_program == 0
             ? absl::OkStatus()
             : TryMutants(comparison->result, options.mutants_per_program, random, report.mutants);
}

}  // namespace

std::string CampaignReport::ToString() const {
  const auto share = [&](int64_t count) {
    return 100.0 * static_cast<double>(count) / static_cast<double>(compared);
  };
  std::string text = absl::StrFormat(
      "%d programs agree; %d (%.1f%%) trap; %d run destructors; %d more ran too long to compare\n",
      compared, trapped, share(trapped), with_destructors, too_long);
  for (const auto& [name, count] : fired)
    absl::StrAppendFormat(&text, "  %-24s fired in %6d (%.1f%%)\n", name, count, share(count));
  if (mutants.tried > 0) text += mutants.ToString();
  return text;
}

absl::StatusOr<CampaignReport> RunCampaign(const CampaignOptions& options) {
  CampaignReport report;
  for (const Pass& pass : AllPasses()) report.fired[pass.name] = 0;
  for (uint64_t seed = options.first_seed; report.compared < options.programs; ++seed) {
    options.announce(seed);
    if (const absl::Status status = TrySeed(seed, options, report); !status.ok()) {
      return absl::InternalError(absl::StrCat("seed ", seed, ": ", status.message()));
    }
  }
  return report;
}

}  // namespace reclaim
