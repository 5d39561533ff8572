#ifndef RECLAIM_TRANSFORMS_MERGE_READS_H_
#define RECLAIM_TRANSFORMS_MERGE_READS_H_

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct MergeReadsStats {
  int64_t reads_merged = 0;
};

// Replaces a second read of an object or a pointer by the first: from one element, one global, or
// one cell that nothing in between may have written. That saves a count, and gives each place one
// name, which hoist-reads and vacate-places go by. The place holds the object all the while, so
// nothing lives longer.
//
//   %a = load %p                       %a = load %p
//   %n = dim 0 %a              =>      %n = dim 0 %a
//   %b = load %p                       %x = index %a, %i
//   %x = index %b, %i
//
// Loads stay if there are threads or destructors.
//
// Needs: the closed stage.
// Costs: near linear.
absl::StatusOr<MergeReadsStats> MergeReads(Module& module, Remarks* remarks = nullptr);

Pass MergeReadsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_MERGE_READS_H_
