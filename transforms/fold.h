#ifndef RECLAIM_TRANSFORMS_FOLD_H_
#define RECLAIM_TRANSFORMS_FOLD_H_

#include <cstdint>

#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

struct FoldCounts {
  int64_t values = 0;
  int64_t branches = 0;
};

// Part of simplification: one sweep down the dominator tree that replaces what is known by its
// value. It may leave dead code and unreachable blocks.
FoldCounts Fold(Module& module, Function& function, const DestructorHolders& holders,
                Remarks* remarks = nullptr);
// The same, after a look at the whole module.
inline FoldCounts Fold(Module& module, Function& function) {
  return Fold(module, function, DestructorHolders(module));
}

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_FOLD_H_
