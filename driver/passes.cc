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
#include "reclaim/transforms/coalesce_arrays.h"
#include "reclaim/transforms/construct_ssa.h"
#include "reclaim/transforms/convert_closures.h"
#include "reclaim/transforms/count_references.h"
#include "reclaim/transforms/free_statically.h"
#include "reclaim/transforms/hoist_allocations.h"
#include "reclaim/transforms/hoist_closed_terms.h"
#include "reclaim/transforms/infer_borrows.h"
#include "reclaim/transforms/infer_uniqueness.h"
#include "reclaim/transforms/inline_calls.h"
#include "reclaim/transforms/insert_checks.h"
#include "reclaim/transforms/loop_tail_calls.h"
#include "reclaim/transforms/loop_under_constructors.h"
#include "reclaim/transforms/make_constants.h"
#include "reclaim/transforms/prune_signatures.h"
#include "reclaim/transforms/remove_bounds_checks.h"
#include "reclaim/transforms/remove_dead_functions.h"
#include "reclaim/transforms/reuse_blocks.h"
#include "reclaim/transforms/reuse_cells.h"
#include "reclaim/transforms/simplify.h"
#include "reclaim/transforms/sink_allocations.h"
#include "reclaim/transforms/sink_constructors.h"
#include "reclaim/transforms/specialize_calls.h"
#include "reclaim/transforms/specialize_drops.h"
#include "reclaim/transforms/strip_frees.h"
#include "reclaim/transforms/thread_jumps.h"
#include "reclaim/transforms/unbox_values.h"

namespace reclaim {
namespace {

template <typename Stats>
using Counts = std::vector<std::pair<std::string_view, int64_t Stats::*>>;

template <typename Stats, typename Run>
Pass Describe(std::string_view name, std::string_view summary, Run run, Counts<Stats> counts) {
  return {name, summary,
          [run, counts = std::move(counts)](Module& module,
                                            Remarks* remarks) -> absl::StatusOr<Statistics> {
            absl::StatusOr<Stats> stats;
            if constexpr (std::is_invocable_v<Run, Module&>) {
              stats = run(module);
            } else {
              stats = run(module, remarks);
            }
            RECLAIM_RETURN_IF_ERROR(stats.status());
            Statistics statistics;
            for (const auto& [counter, member] : counts)
              statistics.emplace_back(counter, (*stats).*member);
            return statistics;
          }};
}

Pass Required(Pass pass) {
  pass.required = true;
  return pass;
}

#define COUNT(Stats, member) {#member, &Stats::member}

std::vector<Pass> MakePasses() {
  std::vector<Pass> passes = {
      Describe<StripFreesStats>("strip-frees", "drops the program's own frees", StripFrees,
                                {COUNT(StripFreesStats, frees_removed)}),
      Describe<InsertChecksStats>("insert-checks", "makes bad memory accesses trap", InsertChecks,
                                  {COUNT(InsertChecksStats, checks)}),
      Describe<ConstructSsaStats>(
          "construct-ssa", "turns slots into values and block parameters", ConstructSsa,
          {COUNT(ConstructSsaStats, slots_promoted), COUNT(ConstructSsaStats, params_added),
           COUNT(ConstructSsaStats, slots_passed_in)}),
      Required(Describe<ConvertClosuresStats>(
          "convert-closures", "lifts nested functions to the top level", ConvertClosures,
          {COUNT(ConvertClosuresStats, functions_lifted),
           COUNT(ConvertClosuresStats, values_captured)})),
      Describe<RemoveDeadFunctionsStats>(
          "remove-dead-functions", "drops functions that nothing reaches", RemoveDeadFunctions,
          {COUNT(RemoveDeadFunctionsStats, functions_removed)}),
      Describe<SimplifyStats>(
          "simplify", "folds what is known, and removes dead code", Simplify,
          {COUNT(SimplifyStats, folded), COUNT(SimplifyStats, branches_decided),
           COUNT(SimplifyStats, blocks_merged), COUNT(SimplifyStats, dead_removed)}),
      Describe<LoopTailCallsStats>("loop-tail-calls",
                                   "turns tail calls of a function itself into loops",
                                   LoopTailCalls, {COUNT(LoopTailCallsStats, calls_looped)}),
      Required(Describe<BufferizeStats>(
          "bufferize", "makes all memory explicit", Bufferize,
          {COUNT(BufferizeStats, slots_allocated), COUNT(BufferizeStats, tail_calls_demoted),
           COUNT(BufferizeStats, updates_in_place), COUNT(BufferizeStats, updates_tested)})),
      Describe<RemoveBoundsChecksStats>("remove-bounds-checks",
                                        "removes the array checks that symbolic bounds prove",
                                        RemoveBoundsChecks,
                                        {COUNT(RemoveBoundsChecksStats, checks_removed),
                                         COUNT(RemoveBoundsChecksStats, sizes_resolved)}),
      Describe<InlineCallsStats>("inline-calls", "replaces calls by the bodies of their callees",
                                 InlineCalls, {COUNT(InlineCallsStats, calls_inlined)}),
      Describe<SpecializeCallsStats>(
          "specialize-calls", "makes versions of functions for the closures that they receive",
          SpecializeCalls,
          {COUNT(SpecializeCallsStats, versions_made),
           COUNT(SpecializeCallsStats, calls_redirected)}),
      Describe<ThreadJumpsStats>("thread-jumps", "leads edges past tests that they decide",
                                 ThreadJumps, {COUNT(ThreadJumpsStats, edges_threaded)}),
      Describe<HoistClosedTermsStats>(
          "hoist-closed-calls", "evaluates pure calls of constants only once",
          [](Module& module, Remarks* remarks) { return HoistClosedTerms(module, {}, remarks); },
          {COUNT(HoistClosedTermsStats, terms_hoisted)}),
      Describe<HoistClosedTermsStats>("hoist-closed-terms",
                                      "the same for objects that depend on no variable",
                                      [](Module& module, Remarks* remarks) {
                                        return HoistClosedTerms(module, {.objects = true}, remarks);
                                      },
                                      {COUNT(HoistClosedTermsStats, terms_hoisted)}),
      Describe<UnboxValuesStats>(
          "unbox-results", "returns fields and tags instead of new objects", UnboxResults,
          {COUNT(UnboxValuesStats, values_split), COUNT(UnboxValuesStats, versions_made)}),
      Describe<UnboxValuesStats>("unbox-params", "passes fields and tags instead of new objects",
                                 UnboxParams, {COUNT(UnboxValuesStats, values_split)}),
      Describe<PruneSignaturesStats>(
          "prune-signatures", "drops parameters and results that nothing needs", PruneSignatures,
          {COUNT(PruneSignaturesStats, params_removed),
           COUNT(PruneSignaturesStats, results_removed)}),
      Describe<SinkConstructorsStats>(
          "sink-constructors", "makes objects only in the branches that need them",
          SinkConstructors, {COUNT(SinkConstructorsStats, objects_sunk)}),
      Describe<MakeConstantsStats>("make-constants", "makes static data of constant cells",
                                   MakeConstants, {COUNT(MakeConstantsStats, constants)}),
      Describe<LoopUnderConstructorsStats>(
          "loop-under-constructors", "turns recursion under a constructor into a loop",
          LoopUnderConstructors, {COUNT(LoopUnderConstructorsStats, calls_looped)}),
      Describe<HoistAllocationsStats>(
          "hoist-allocations", "moves the destination of a copy above its source", HoistAllocations,
          {COUNT(HoistAllocationsStats, destinations_hoisted)}),
      Describe<CoalesceArraysStats>("coalesce-arrays",
                                    "builds arrays where they would be copied to", CoalesceArrays,
                                    {COUNT(CoalesceArraysStats, copies_removed),
                                     COUNT(CoalesceArraysStats, calls_given_destination)}),
      Describe<SinkAllocationsStats>(
          "sink-allocations", "moves array allocations down to their first use", SinkAllocations,
          {COUNT(SinkAllocationsStats, allocations_sunk)}),
      Describe<ReuseBlocksStats>(
          "reuse-blocks", "lets arrays take over dead blocks", ReuseBlocks,
          {COUNT(ReuseBlocksStats, blocks_merged), COUNT(ReuseBlocksStats, loops_recycling)}),
      Describe<InferBorrowsStats>(
          "infer-borrows", "lets functions borrow what they only look at", InferBorrows,
          {COUNT(InferBorrowsStats, params_borrowed), COUNT(InferBorrowsStats, owning_versions)}),
      Describe<SpecializeDropsStats>(
          "specialize-drops", "fuses a release with the retains of its fields", SpecializeDrops,
          {COUNT(SpecializeDropsStats, drops_specialized),
           COUNT(SpecializeDropsStats, retains_cancelled)}),
      Describe<ReuseCellsStats>("reuse-cells", "builds new cells in dead ones", ReuseCells,
                                {COUNT(ReuseCellsStats, cells_reused)}),
      Describe<InferUniquenessStats>(
          "infer-uniqueness", "removes tests and counts where nothing is shared", InferUniqueness,
          {COUNT(InferUniquenessStats, tests_removed),
           COUNT(InferUniquenessStats, types_without_count)}),
      Describe<FreeStaticallyStats>(
          "free-statically", "frees blocks that have one owner, without a count",
          [](Module& module, Remarks* remarks) { return FreeStatically(module, {}, remarks); },
          {COUNT(FreeStaticallyStats, allocations), COUNT(FreeStaticallyStats, frees_added),
           COUNT(FreeStaticallyStats, edges_split)}),
      Describe<AllocateOnStackStats>(
          "allocate-on-stack", "moves objects that cannot outlive a frame into it", AllocateOnStack,
          {COUNT(AllocateOnStackStats, blocks), COUNT(AllocateOnStackStats, objects)}),
      Required(Describe<CountReferencesStats>(
          "count-references", "writes out retains and releases for all the rest", CountReferences,
          {COUNT(CountReferencesStats, retains), COUNT(CountReferencesStats, releases),
           COUNT(CountReferencesStats, edges_split)})),
  };
  std::ranges::sort(passes, {}, &Pass::name);
  return passes;
}

#undef COUNT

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
      return absl::InvalidArgumentError(absl::StrCat(
          "error: there is no pass ", Quote(name, '`'), "; there are: ",
          absl::StrJoin(AllPasses(), ", ",
                        [](std::string* out, const Pass& known) { *out += known.name; })));
    }
    passes.push_back(*pass);
  }
  return passes;
}

}  // namespace reclaim
