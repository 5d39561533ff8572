#ifndef RECLAIM_ANALYSIS_INTERNAL_CLEAN_UP_CHAINS_H_
#define RECLAIM_ANALYSIS_INTERNAL_CLEAN_UP_CHAINS_H_

#include <cstdint>
#include <vector>

#include "reclaim/base/shared_sets.h"
#include "reclaim/ir/ownership_edits.h"

namespace reclaim {

// A way out of some code, on which a whole set of values dies.
struct Exit {
  // Exits with the same number go on in the same way, and so can share their clean-up.
  uint32_t continuation;
  SharedSets::Set dead;
  BlockId block;
  uint32_t place;
};

// Adds clean-up blocks to `edits` so that exits whose sets contain one another release the common
// part in one place. Returns the block that each exit takes.
//
// Costs: what neighbouring sets differ by, in order of their size.
std::vector<uint32_t> ChainCleanUps(const std::vector<Exit>& exits, SharedSets& sets,
                                    OwnershipEdits& edits);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_CLEAN_UP_CHAINS_H_
