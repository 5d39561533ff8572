#include "reclaim/driver/passes.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/transforms/allocate_on_stack.h"
#include "reclaim/transforms/bufferize.h"
#include "reclaim/transforms/construct_ssa.h"
#include "reclaim/transforms/convert_closures.h"
#include "reclaim/transforms/count_references.h"
#include "reclaim/transforms/free_statically.h"
#include "reclaim/transforms/insert_checks.h"
#include "reclaim/transforms/loop_tail_calls.h"
#include "reclaim/transforms/remove_dead_functions.h"
#include "reclaim/transforms/simplify.h"
#include "reclaim/transforms/strip_frees.h"

namespace reclaim {
namespace {

template <typename Stats>
using Counts = std::vector<std::pair<std::string_view, int64_t Stats::*>>;

template <typename Stats, typename Run>
Pass Describe(std::string_view name, std::string_view summary, Run run, Counts<Stats> counts) {
  return {name, summary, [run, counts = std::move(counts)](Module& module, Remarks* remarks) -> absl::StatusOr<Statistics> {
            absl::StatusOr<Stats> stats;
            if constexpr (std::is_invocable_v<Run, Module&>) {
              stats = run(module);
            } else {
              stats = run(module, remarks);
            }
            RECLAIM_RETURN_IF_ERROR(stats.status());
            Statistics statistics;
            for (const auto& [counter, member] : counts) statistics.emplace_back(counter, (*stats).*member);
            return statistics;
          }};
}

Pass Required(Pass pass) {
  pass.required = true;
  return pass;
}

#define COUNT(Stats, member) {#member, &Stats::member}

std::vector<Pass> MakePasses() {
  return {
      Describe<StripFreesStats>("strip-frees", "drops the program's own frees", StripFrees, {COUNT(StripFreesStats, frees_removed)}),
      Describe<InsertChecksStats>("insert-checks", "makes bad memory accesses trap", InsertChecks, {COUNT(InsertChecksStats, checks)}),
      Describe<ConstructSsaStats>("construct-ssa", "turns slots into values and block parameters", ConstructSsa,
                                  {COUNT(ConstructSsaStats, slots_promoted), COUNT(ConstructSsaStats, params_added), COUNT(ConstructSsaStats, slots_passed_in)}),
      Required(Describe<ConvertClosuresStats>("convert-closures", "lifts nested functions to the top level", ConvertClosures,
                                              {COUNT(ConvertClosuresStats, functions_lifted), COUNT(ConvertClosuresStats, values_captured)})),
      Describe<RemoveDeadFunctionsStats>("remove-dead-functions", "drops functions that nothing reaches", RemoveDeadFunctions,
                                         {COUNT(RemoveDeadFunctionsStats, functions_removed)}),
      Describe<SimplifyStats>("simplify", "folds what is known, and removes dead code", Simplify,
                              {COUNT(SimplifyStats, folded), COUNT(SimplifyStats, branches_decided), COUNT(SimplifyStats, blocks_merged), COUNT(SimplifyStats, dead_removed)}),
      Describe<LoopTailCallsStats>("loop-tail-calls", "turns tail calls of a function itself into loops", LoopTailCalls, {COUNT(LoopTailCallsStats, calls_looped)}),
      Required(Describe<BufferizeStats>("bufferize", "makes all memory explicit", Bufferize,
                                        {COUNT(BufferizeStats, slots_allocated), COUNT(BufferizeStats, tail_calls_demoted)})),
      Describe<FreeStaticallyStats>("free-statically", "frees blocks that have one owner, without a count",
                                    [](Module& module, Remarks* remarks) { return FreeStatically(module, {}, remarks); },
                                    {COUNT(FreeStaticallyStats, allocations), COUNT(FreeStaticallyStats, frees_added), COUNT(FreeStaticallyStats, edges_split)}),
      Describe<AllocateOnStackStats>("allocate-on-stack", "moves objects that cannot outlive a frame into it", AllocateOnStack,
                                     {COUNT(AllocateOnStackStats, blocks), COUNT(AllocateOnStackStats, objects)}),
      Required(Describe<CountReferencesStats>("count-references", "writes out retains and releases for all the rest", CountReferences,
                                              {COUNT(CountReferencesStats, retains), COUNT(CountReferencesStats, releases), COUNT(CountReferencesStats, edges_split)})),
  };
}

#undef COUNT

// By the stage that they start from.
constexpr std::string_view kPipeline[] = {
    "construct-ssa convert-closures",
    "remove-dead-functions simplify construct-ssa loop-tail-calls simplify remove-dead-functions bufferize",
    "free-statically allocate-on-stack count-references",
    "",
};

}  // namespace

absl::Span<const Pass> AllPasses() {
  static const auto& passes = *new std::vector<Pass>(MakePasses());
  return passes;
}

absl::StatusOr<std::vector<Pass>> PassesNamed(absl::Span<const std::string> names) {
  std::vector<Pass> passes;
  for (const std::string& name : names) {
    const auto* pass = std::ranges::find(AllPasses(), name, &Pass::name);
    if (pass == AllPasses().end()) {
      return absl::InvalidArgumentError(absl::StrCat("error: there is no pass ", Quote(name, '`'), "; there are: ",
          absl::StrJoin(AllPasses(), ", ", [](std::string* out, const Pass& known) { *out += known.name; })));
    }
    passes.push_back(*pass);
  }
  return passes;
}

absl::StatusOr<std::vector<Pass>> DefaultPipeline(Stage from, const PipelineOptions& options) {
  RECLAIM_ASSIGN_OR_RETURN(const std::vector<Pass> disabled, PassesNamed(options.disabled));
  for (const Pass& pass : disabled) {
    if (pass.required) return absl::InvalidArgumentError(absl::StrCat("error: the pass `", pass.name, "` cannot be disabled"));
  }
  std::vector<std::string> names;
  if (options.strip_frees) names.emplace_back("strip-frees");
  if (options.checked) names.emplace_back("insert-checks");
  for (const std::string_view stage : absl::MakeConstSpan(kPipeline).subspan(static_cast<size_t>(from))) {
    for (const std::string_view name : absl::StrSplit(stage, ' ', absl::SkipEmpty())) names.emplace_back(name);
  }
  std::erase_if(names, [&](const std::string& name) { return std::ranges::count(options.disabled, name) > 0; });
  return PassesNamed(names);
}

}  // namespace reclaim
