#include "reclaim/pipeline/passes.h"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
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

absl::Span<const Pass> AllPasses() {
  static const auto& passes = *new std::vector<Pass>{
      AllocateOnStackPass(),
      AppendInPlacePass(),
      BorrowReadsPass(),
      BufferizePass(),
      BuildInCallerPass(),
      CarryReadsPass(),
      CheckFirstPass(),
      CoalesceArraysPass(),
      ConstructSsaPass(),
      ConvertClosuresPass(),
      CountReferencesPass(),
      EraseWrappersPass(),
      FlattenArraysPass(),
      FollowRowsPass(),
      FreeStaticallyPass(),
      FuseArraysPass(),
      HoistAllocationsPass(),
      HoistClosedCallsPass(),
      HoistClosedTermsPass(),
      HoistClosuresPass(),
      HoistReadsPass(),
      HoldSearchesPass(),
      InferBorrowsPass(),
      InferUniquenessPass(),
      InlineCallsPass(),
      InsertChecksPass(),
      InterleaveSumsPass(),
      LoopTailCallsPass(),
      LoopUnderConstructorsPass(),
      LoosenCallsPass(),
      MakeConstantsPass(),
      MapInPlacePass(),
      MergeLoopsPass(),
      MergeReadsPass(),
      NarrowPointersPass(),
      PeelBaseCasesPass(),
      PruneSignaturesPass(),
      RecoverTypesPass(),
      RemoveBoundsChecksPass(),
      RemoveDeadFunctionsPass(),
      ResolveClosuresPass(),
      ReuseBlocksPass(),
      ReuseCellsPass(),
      SettleRaisesPass(),
      ShareCapturesPass(),
      SimplifyPass(),
      SinkAllocationsPass(),
      SinkConstructorsPass(),
      SinkUpdatesPass(),
      SpecializeCallsPass(),
      SpecializeDropsPass(),
      StripFreesPass(),
      ThreadJumpsPass(),
      UnboxParamsPass(),
      UnboxResultsPass(),
      UnbranchTotalsPass(),
      VacatePlacesPass(),
  };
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
