#ifndef RECLAIM_TRANSFORMS_SIMPLIFY_H_
#define RECLAIM_TRANSFORMS_SIMPLIFY_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct SimplifyStats {
  int64_t folded = 0;
  int64_t branches_decided = 0;
  int64_t blocks_merged = 0;
  int64_t dead_removed = 0;

  bool operator==(const SimplifyStats&) const = default;
};

// Local clean-up: folds constants, merges repeated arithmetic and field reads, decides branches on
// what is known, reads fields of known constructors, calls known closures directly, joins blocks,
// and removes dead instructions and parameters. A call whose results are only returned becomes a
// tail call, unless it passes a pointer.
//
//   %p = construct Pair %a, %b
//   %x = field Pair.0 %p           =>     return %a
//   return %x
//
// Calls are never merged or reordered, and go only if they are proved to have no effect.
//
// Needs: the closed stage.
// Costs: near linear; it makes a bounded number of sweeps, and only reads a function in which it
// found nothing the last time.
absl::StatusOr<SimplifyStats> Simplify(Module& module);

Pass SimplifyPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_SIMPLIFY_H_
