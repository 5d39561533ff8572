// Sweeps sizes for each analysis and pass, and for whole builds, on the awkward shapes. A steady
// `items_per_second` means linear time. Names are SUBJECT/SHAPE/INSTRUCTIONS.
#include <functional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "re2/re2.h"
#include "reclaim/analysis/alias.h"
#include "reclaim/analysis/bounds.h"
#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/escape.h"
#include "reclaim/analysis/last_use.h"
#include "reclaim/analysis/ownership_check.h"
#include "reclaim/analysis/placement.h"
#include "reclaim/analysis/scopes.h"
#include "reclaim/backends/c/emit_c.h"
#include "reclaim/benchmarks/shapes.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/pipeline/passes.h"
#include "reclaim/pipeline/pipeline.h"
#include "reclaim/system/files.h"
#include "reclaim/system/process.h"

namespace reclaim {
namespace {

// The shape as the pipeline first hands it to `pass`; for no name, as it leaves the pipeline.
Module Before(std::string_view pass, const Shape& shape, size_t size) {
  Module module = Parse(shape.generate(size)).value();
  if (pass == "strip-frees" || pass == "insert-checks") return module;
  Pipeline pipeline = DefaultPipeline(Stage::kOpen).value();
  const auto group = std::ranges::find_if(pipeline, [&](const PassGroup& candidate) {
    return std::ranges::count(candidate.passes, pass, &Pass::name) > 0;
  });
  if (group != pipeline.end()) {
    group->passes.erase(std::ranges::find(group->passes, pass, &Pass::name), group->passes.end());
    group->max_rounds = 1;
    pipeline.erase(group + 1, pipeline.end());
  }
  RunPipeline(module, pipeline, {.verify_each = false}).value();
  return module;
}

void Register(std::string_view subject, const Shape& shape,
              const std::function<void(benchmark::State&)>& body) {
  benchmark::RegisterBenchmark(absl::StrCat(subject, "/", shape.name),
                               [body](benchmark::State& state) {
                                 body(state);
                                 state.SetItemsProcessed(state.iterations() * state.range(0));
                               })
      ->RangeMultiplier(10)
      ->Range(1'000, 1'000'000)
      ->Unit(benchmark::kMillisecond);
}

void RegisterPass(const Pass& pass, const Shape& shape) {
  Register(pass.name, shape, [&](benchmark::State& state) {
    const Module input = Before(pass.name, shape, state.range(0));
    Module module;
    while (state.KeepRunning()) {
      state.PauseTiming();
      module = input;
      state.ResumeTiming();
      pass.run(module, nullptr).value();
    }
  });
}

template <typename Analyze>
void RegisterAnalysis(std::string_view name, std::string_view before, const Shape& shape,
                      Analyze analyze) {
  Register(name, shape, [=, &shape](benchmark::State& state) {
    const Module module = Before(before, shape, state.range(0));
    while (state.KeepRunning()) {
      if constexpr (std::is_invocable_v<Analyze, const Module&>) {
        analyze(module);
      } else {
        for (FuncId id : module.functions()) {
          FunctionAnalyses analyses(module[id]);
          analyze(module, module[id], analyses);
        }
      }
    }
  });
}

void RegisterShape(const Shape& shape) {
  using M = const Module&;
  using F = const Function&;
  using A = FunctionAnalyses&;
  for (const Pass& pass : AllPasses()) RegisterPass(pass, shape);
  RegisterAnalysis("control-flow", "bufferize", shape, [](M, F, A analyses) { analyses.flow(); });
  RegisterAnalysis("dominance", "bufferize", shape, [](M, F, A analyses) { analyses.dominance(); });
  RegisterAnalysis("loops", "bufferize", shape, [](M, F, A analyses) { analyses.loops(); });
  RegisterAnalysis("liveness", "bufferize", shape,
                   [](M, F, A analyses) { analyses.ComputeLiveness(); });
  RegisterAnalysis("bounds", "bufferize", shape,
                   [](M module, F fn, A analyses) { const Bounds bounds(module, fn, analyses); });
  RegisterAnalysis("last-use", "bufferize", shape,
                   [](M module, F fn, A analyses) { const LastUse uses(module, fn, analyses); });
  RegisterAnalysis("placement", "free-statically", shape, [](M module, F fn, A analyses) {
    PlaceOwnership(module, fn, analyses, [](ValueId) { return true; });
  });
  RegisterAnalysis("free-variables", "convert-closures", shape,
                   [](M module) { const Scopes scopes(module); });
  RegisterAnalysis("nesting", "convert-closures", shape,
                   [](M module) { Scopes(module).ComputeNesting(); });
  RegisterAnalysis("call-graph", "bufferize", shape,
                   [](M module) { const CallGraph calls(module); });
  RegisterAnalysis("effects", "bufferize", shape, [](M module) { const Effects effects(module); });
  RegisterAnalysis("alias", "bufferize", shape,
                   [](M module) { const AliasClasses classes(module, CallGraph(module)); });
  RegisterAnalysis("escape", "bufferize", shape, [](M module) { const Escape escape(module); });
  RegisterAnalysis("ownership-check", "", shape, [](M module) { FindOwnershipFaults(module); });
  Register("build", shape, [&](benchmark::State& state) {
    const std::string text = shape.generate(state.range(0));
    while (state.KeepRunning()) {
      Module module = Parse(text).value();
      RunPipeline(module, DefaultPipeline(Stage::kOpen).value(), {.verify_each = false}).value();
      if (!CheckOwnership(module).ok()) state.SkipWithError("the checker objects");
      state.counters["c_bytes"] = static_cast<double>(EmitC(module).value().source.size());
    }
  });
}

// The pass alone, as `opt` times it, without the dominator tree that it needs and we build.
void LlvmMem2Reg(benchmark::State& state, bool many_slots) {
  const TemporaryFolder folder = TemporaryFolder::Create().value();
  const Process opt{.words = {"opt", "-passes=mem2reg", "-time-passes", "-disable-output",
                              "-disable-verify", folder.path() / "in.ll"},
                    .output = folder.path() / "log",
                    .errors = folder.path() / "log"};
  if (!WriteFile(folder.path() / "in.ll", DiamondsForLlvm(state.range(0), many_slots)).ok())
    state.SkipWithError("cannot write the input");
  while (state.KeepRunning()) {
    double seconds = 0;
    if (!RunProcess(opt).ok() ||
        !RE2::PartialMatch(ReadFile(opt.output).value_or(""),
                           R"(([\d.]+) \( *[\d.]+%\) +PromotePass)", &seconds)) {
      state.SkipWithMessage("LLVM's opt is not installed");
      break;
    }
    state.SetIterationTime(seconds);
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

}  // namespace

}  // namespace reclaim

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  for (const reclaim::Shape& shape : reclaim::AllShapes()) reclaim::RegisterShape(shape);
  for (const bool many_slots : {false, true}) {
    // With many slots it takes quadratic time, and so stops a size earlier.
    benchmark::RegisterBenchmark(many_slots ? "llvm-mem2reg/many_slots" : "llvm-mem2reg/few_slots",
                                 reclaim::LlvmMem2Reg, many_slots)
        ->RangeMultiplier(10)
        ->Range(1'000, many_slots ? 100'000 : 1'000'000)
        ->UseManualTime()
        ->Iterations(1)
        ->Unit(benchmark::kMillisecond);
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
