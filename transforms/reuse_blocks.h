#ifndef RECLAIM_TRANSFORMS_REUSE_BLOCKS_H_
#define RECLAIM_TRANSFORMS_REUSE_BLOCKS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

struct ReuseBlocksStats {
  int64_t blocks_merged = 0;
  int64_t loops_recycling = 0;
};

// Lets arrays of scalars share blocks. A new array takes over an earlier one of the same sizes that
// does not interfere with it. In a loop, the array that dies in one round is kept as the spare for
// the next, so a loop that builds a new array from the old one alternates between two blocks.
//
//   ^loop(%old):                      ^loop(%old, %spare):
//     %new = blank %n          =>       %new = blank[reuse] %n, %spare
//     ...; jump ^loop(%new)             ...; jump ^loop(%new, %old)
//
// A dead block is never kept across another allocation, so peak memory does not rise.
//
// The idea is from Futhark.
//
// Needs: the buffered stage.
// Costs: near linear.
absl::StatusOr<ReuseBlocksStats> ReuseBlocks(Module& module, Remarks* remarks = nullptr);

Pass ReuseBlocksPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_REUSE_BLOCKS_H_
