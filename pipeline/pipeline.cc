#include "reclaim/pipeline/pipeline.h"

#include <initializer_list>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/analysis/internal/parallel_loops.h"
#include "reclaim/base/status.h"
#include "reclaim/pipeline/passes.h"
#include "reclaim/transforms/allocate_on_stack.h"
#include "reclaim/transforms/append_in_place.h"
#include "reclaim/transforms/borrow_reads.h"
#include "reclaim/transforms/bufferize.h"
#include "reclaim/transforms/build_in_caller.h"
#include "reclaim/transforms/carry_reads.h"
#include "reclaim/transforms/check_first.h"
#include "reclaim/transforms/coalesce_arrays.h"
#include "reclaim/transforms/construct_ssa.h"
#include "reclaim/transforms/convert_closures.h"
#include "reclaim/transforms/count_references.h"
#include "reclaim/transforms/erase_wrappers.h"
#include "reclaim/transforms/flatten_arrays.h"
#include "reclaim/transforms/follow_rows.h"
#include "reclaim/transforms/free_statically.h"
#include "reclaim/transforms/fuse_arrays.h"
#include "reclaim/transforms/hoist_allocations.h"
#include "reclaim/transforms/hoist_closed_terms.h"
#include "reclaim/transforms/hoist_closures.h"
#include "reclaim/transforms/hoist_reads.h"
#include "reclaim/transforms/hold_searches.h"
#include "reclaim/transforms/infer_borrows.h"
#include "reclaim/transforms/infer_uniqueness.h"
#include "reclaim/transforms/inline_calls.h"
#include "reclaim/transforms/insert_checks.h"
#include "reclaim/transforms/interleave_sums.h"
#include "reclaim/transforms/loop_tail_calls.h"
#include "reclaim/transforms/loop_under_constructors.h"
#include "reclaim/transforms/loosen_calls.h"
#include "reclaim/transforms/make_constants.h"
#include "reclaim/transforms/map_in_place.h"
#include "reclaim/transforms/merge_loops.h"
#include "reclaim/transforms/merge_reads.h"
#include "reclaim/transforms/narrow_pointers.h"
#include "reclaim/transforms/peel_base_cases.h"
#include "reclaim/transforms/prune_signatures.h"
#include "reclaim/transforms/recover_types.h"
#include "reclaim/transforms/remove_bounds_checks.h"
#include "reclaim/transforms/remove_dead_functions.h"
#include "reclaim/transforms/resolve_closures.h"
#include "reclaim/transforms/reuse_blocks.h"
#include "reclaim/transforms/reuse_cells.h"
#include "reclaim/transforms/settle_raises.h"
#include "reclaim/transforms/share_captures.h"
#include "reclaim/transforms/simplify.h"
#include "reclaim/transforms/sink_allocations.h"
#include "reclaim/transforms/sink_constructors.h"
#include "reclaim/transforms/sink_updates.h"
#include "reclaim/transforms/specialize_calls.h"
#include "reclaim/transforms/specialize_drops.h"
#include "reclaim/transforms/strip_frees.h"
#include "reclaim/transforms/thread_jumps.h"
#include "reclaim/transforms/unbox_values.h"
#include "reclaim/transforms/unbranch_totals.h"
#include "reclaim/transforms/vacate_places.h"

namespace reclaim {
namespace {

using Passes = std::vector<Pass>;

// `follow_up` tidies up after the `causes`, and runs only if one of them did something.
Pass After(const Passes& causes, Pass follow_up) {
  for (const Pass& cause : causes) follow_up.if_fired.push_back(cause.name);
  return follow_up;
}

Passes Joined(std::initializer_list<Passes> lists) {
  Passes passes;
  for (const Passes& list : lists) passes.insert(passes.end(), list.begin(), list.end());
  return passes;
}

// A group nearly always settles long before. Each round takes apart one level of cells, or of
// closures that are passed on, and self-application could go on for ever.
constexpr int kMaxRounds = 8;

// Threading sends values through slots, and leaves blocks that can be joined.
Passes Threading(const Passes& causes = {}) {
  return {After(causes, ThreadJumpsPass()), After({ThreadJumpsPass()}, ConstructSsaPass()),
          After({ThreadJumpsPass()}, SimplifyPass())};
}

size_t CountCallsAndClosures(const Module& module) {
  size_t count = 0;
  for (FuncId id : module.functions()) {
    module[id].ForEachInst([&](const Inst& inst) {
      count += IsCall(inst.op) || IsApply(inst.op) || inst.op == Opcode::kClosure ? 1 : 0;
    });
  }
  return count;
}

// Inlining shows which closure a call passes; a version for that closure calls its code directly,
// which can then be inlined. A recursion that goes through closures would be unrolled in this way
// for ever.
PassGroup ResolveCalls() {
  return {"resolve-calls",
          Joined({{InlineCallsPass(),
                   // The callees that are gone need not be simplified.
                   After({InlineCallsPass()}, RemoveDeadFunctionsPass()), SettleRaisesPass(),
                   After({InlineCallsPass(), SettleRaisesPass()}, SimplifyPass())},
                  // An inlined result often decides the test that follows the call.
                  Threading(),
                  // A function that has become a loop can be inlined in the next round.
                  {LoopTailCallsPass(), SpecializeCallsPass(),
                   After({SpecializeCallsPass()}, SimplifyPass()),
                   After({SpecializeCallsPass()}, RemoveDeadFunctionsPass()),
                   After({SpecializeCallsPass()}, LoopTailCallsPass())}}),
          kMaxRounds, CountCallsAndClosures};
}

// Only once `simplify` has removed the constructors of one level is the next in sight.
PassGroup Unbox() {
  return {"unbox",
          Joined({{UnboxResultsPass(), After({UnboxResultsPass()}, RemoveDeadFunctionsPass()),
                   After({UnboxResultsPass()}, SimplifyPass()), UnboxParamsPass(),
                   After({UnboxParamsPass()}, SimplifyPass())},
                  // A tag that now travels as a number may decide a test.
                  Threading({UnboxResultsPass(), UnboxParamsPass()})}),
          kMaxRounds};
}

// A temporary is easiest to fuse once its checks are proved, or stand before its loop. That may
// show the next, around it.
PassGroup Fuse(FuseArraysOptions options) {
  return {
      "fuse",
      {RemoveBoundsChecksPass(), FuseArraysPass(options), After({FuseArraysPass()}, SimplifyPass()),
       After({FuseArraysPass()}, RemoveBoundsChecksPass()), CheckFirstPass(),
       After({CheckFirstPass()}, SimplifyPass())},
      3};
}

// A variable that has become a value is captured as one, and not by its address. It is also updated
// in place, and dies at its last use.
Pipeline OpenStage(bool optimizes) {
  return {{"close", Joined({{ConstructSsaPass()},
                            optimizes ? Passes{HoistClosuresPass()} : Passes(),
                            {ShareCapturesPass(), ConvertClosuresPass()}})}};
}

// The cheapest fate of an object is not to exist, so this stage works on values alone.
Pipeline ClosedStage(FuseArraysOptions fusion) {
  return {
      {"tidy",
       {RemoveDeadFunctionsPass(), SettleRaisesPass(),
        // A closure that is now called directly no longer needs the address of what it captured.
        SimplifyPass(), ConstructSsaPass(),
        // Before inlining dissolves the calls.
        HoistClosedCallsPass(), SinkUpdatesPass(), After({SinkUpdatesPass()}, ConstructSsaPass()),
        // Recursive functions are not inlined, but loops are.
        LoopTailCallsPass()}},
      ResolveCalls(),
      // A closure that was inlined no longer needs the address of a `var`.
      {"variables", {ConstructSsaPass(), After({ConstructSsaPass()}, SimplifyPass())}},
      // An object that is passed for nothing, or made ahead of its branch, seems needed whole.
      {"prune", {PruneSignaturesPass(), SinkConstructorsPass()}},
      Unbox(),
      // Unboxing passes every field, leaves functions smaller, and brings closures out of cells.
      {"prune", {PruneSignaturesPass()}},
      ResolveCalls(),
      // The closures that are left. Their functions are then recursive with all who call them.
      {"closures",
       {ResolveClosuresPass(), EraseWrappersPass(),
        After({ResolveClosuresPass(), EraseWrappersPass()}, SimplifyPass())}},
      ResolveCalls(),
      {"prune", {PruneSignaturesPass(), SinkConstructorsPass()}},
      // Fewer cells and closures are left to join the types of their contents. It gives boxes
      // to remove.
      {"types", {NarrowPointersPass(), RecoverTypesPass()}},
      Fuse(fusion),
      // A loop that builds two arrays is not fused, so this comes second.
      {"merge",
       {MergeLoopsPass(), After({MergeLoopsPass()}, FuseArraysPass(fusion)),
        After({MergeLoopsPass()}, SimplifyPass()),
        After({FuseArraysPass()}, RemoveBoundsChecksPass()),
        After({FuseArraysPass()}, CheckFirstPass())}},
      // An array of records is built with several updates in each round, which hides it from
      // fusion.
      {"flatten", {FlattenArraysPass(), After({FlattenArraysPass()}, SimplifyPass())}},
      Unbox(),
      {"finish-values",
       {// Marks the tail calls that unboxing demoted.
        SimplifyPass(), SinkConstructorsPass(),
        // A place must have one name before its bounds, or its life, can be known.
        MergeReadsPass(),
        // Asking for the size of an array must not keep it alive, or an update would copy.
        RemoveBoundsChecksPass(), After({RemoveBoundsChecksPass()}, SimplifyPass()),
        // Only loops without checks can be swapped.
        FollowRowsPass(), UnbranchTotalsPass(), CarryReadsPass(),
        After({FollowRowsPass(), UnbranchTotalsPass(), CarryReadsPass()}, SimplifyPass()),
        // Its loops are no longer counted one by one, so no later pass would prove their checks.
        InterleaveSumsPass(),
        // A loop that reads what it writes is neither fused nor interleaved.
        MapInPlacePass(), After({InterleaveSumsPass(), MapInPlacePass()}, SimplifyPass()),
        // It needs to know that the left operand fits, and makes updates for the rest to see.
        AppendInPlacePass(), LoosenCallsPass(),
        After({AppendInPlacePass(), LoosenCallsPass()}, SimplifyPass()),
        // A record that a callee no longer gets is a cell to reuse.
        BuildInCallerPass(),
        // Only the records that unboxing has left can keep an array shared.
        HoistReadsPass(),
        // After the last `simplify`, to which a store that nothing reads is of no use.
        VacatePlacesPass(),
        // A function with a hole is neither inlined nor unboxed.
        LoopUnderConstructorsPass(), LoopTailCallsPass(),
        // Constants and globals hide their fields from all of the above.
        HoistClosedTermsPass(), MakeConstantsPass(), RemoveDeadFunctionsPass(), BufferizePass()}},
  };
}

// What is left gets the cheapest memory that it can have; a count is the last resort.
Pipeline BufferedStage(bool for_threads) {
  return {
      // Static pointers have signatures of their own, which borrowing leaves alone.
      {"signatures",
       {FreeStaticallyPass(), BorrowReadsPass(), HoldSearchesPass(), InferBorrowsPass()}},
      {"arrays",
       Joined(
           {{// A source can be built only in a destination that exists already.
             HoistAllocationsPass(), CoalesceArraysPass(),
             // Coalescing adds views, whose checks may be provable.
             RemoveBoundsChecksPass(),
             // What was hoisted in vain goes back, before lifetimes decide which blocks are shared.
             SinkAllocationsPass()},
            // A block that one round hands to the next would keep their loop on one thread.
            for_threads ? Passes() : Passes{ReuseBlocksPass()}})},
      // Only what is borrowed or freed statically can be lent from a frame.
      {"stack", {AllocateOnStackPass(), RemoveDeadFunctionsPass()}},
      {"counts",
       {CountReferencesPass(),
        // A `take` is where a cell comes free, and so where it can be reused.
        SpecializeDropsPass(), ReuseCellsPass(),
        // Every retain that the others cancel is one less reason for doubt.
        InferUniquenessPass()}},
      {"calls", {PeelBaseCasesPass()}},
  };
}

// The back end finds the same loops.
Pass RemarkOnParallelLoops() {
  return {"parallel", "", [](Module& module, Remarks* remarks) {
            if (remarks != nullptr && !module.target.fixed_layouts)
              FindParallelLoops(module, remarks);
            return Statistics();
          }};
}

// A variable in memory holds its value until it is overwritten, which a destructor would show.
void RunOnlyForDestructors(Pass& pass) {
  pass.run = [run = pass.run](Module& module, Remarks* remarks) -> absl::StatusOr<Statistics> {
    if (DestructorHolders(module).empty()) return Statistics();
    return run(module, remarks);
  };
}

void Adjust(Passes& passes, const std::vector<std::string>& disabled) {
  const auto is_disabled = [&](const Pass& pass) {
    return std::ranges::count(disabled, pass.name) > 0;
  };
  std::erase_if(passes, [&](const Pass& pass) {
    return is_disabled(pass) && pass.name != ConstructSsaPass().name;
  });
  for (Pass& pass : passes) {
    if (is_disabled(pass)) RunOnlyForDestructors(pass);
    // `simplify` also tidies up after changes that no pass counts, such as demoted tail calls.
    pass.waits_for_change = pass.name != SimplifyPass().name;
  }
}

}  // namespace

absl::StatusOr<Pipeline> DefaultPipeline(Stage from, const PipelineOptions& options) {
  RECLAIM_ASSIGN_OR_RETURN(const Passes disabled, PassesNamed(options.disabled));
  for (const Pass& pass : disabled) {
    if (pass.required)
      return absl::InvalidArgumentError(
          absl::StrCat("error: the pass `", pass.name, "` cannot be disabled"));
  }
  Pipeline pipeline;
  const auto add = [&](const Pipeline& groups) {
    pipeline.insert(pipeline.end(), groups.begin(), groups.end());
  };
  // These speak of the program as it was written.
  if (options.strip_frees) add({{"strip", {StripFreesPass()}}});
  if (options.checked) add({{"check", {InsertChecksPass()}}});

  if (from == Stage::kOpen) add(OpenStage(options.optimizes));
  if (from <= Stage::kClosed)
    add(options.optimizes ? ClosedStage({.for_threads = options.parallel})
                          : Pipeline{{"finish-values", {MakeConstantsPass(), BufferizePass()}}});
  if (from <= Stage::kBuffered)
    add(options.optimizes ? BufferedStage(options.parallel)
                          : Pipeline{{"counts", {CountReferencesPass()}}});
  if (options.parallel) add({{"threads", {RemarkOnParallelLoops()}}});
  for (PassGroup& group : pipeline) Adjust(group.passes, options.disabled);
  return pipeline;
}

}  // namespace reclaim
