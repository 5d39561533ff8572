#ifndef RECLAIM_IR_OWNERSHIP_EDITS_H_
#define RECLAIM_IR_OWNERSHIP_EDITS_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "reclaim/base/dominator_tree.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Where a function needs retains and releases, in terms of the function as it is.
struct OwnershipEdits {
  struct Edit {
    enum class Kind : uint8_t {
      kPromote,        // Retain `value`; from here on its uses mean the new, owned value.
      kRetainOperand,  // Retain `value` for operand or edge argument `operand` alone.
      kRelease,        // Release or free `value`.
      kCleanUp,        // Leave through the shared clean-up block `operand`.
    };
    Kind kind;
    ValueId value;
    uint32_t operand = 0;
    // It goes before this instruction of its block. Past the last one, it goes on an edge: the
    // first edge at the number of instructions, and so on.
    uint32_t place = 0;
  };

  // A block that releases values for several exits, and goes on to another such block or, at the
  // end of the chain, does what the first of its exits would have done. Where there are any, a
  // value is promoted at most once, straight after its definition.
  struct CleanUp {
    std::vector<ValueId> values;
    uint32_t next = kNoNode;
    BlockId exit;
    uint32_t place = 0;
  };

  // For each block, in order of their places.
  IdMap<BlockId, std::vector<Edit>> edits;
  // Values that are promoted on different ways into a block, and so must become its parameters.
  IdMap<BlockId, std::vector<ValueId>> merged;
  // Block parameters that borrow, each with its owner, if that is not the caller.
  std::vector<std::pair<ValueId, ValueId>> borrowed_params;
  // Each comes after its `next`.
  std::vector<CleanUp> clean_ups;
};

struct EditCounts {
  int64_t retains = 0;
  int64_t releases = 0;
  int64_t edges_split = 0;
};

// After this, `ApplyOwnershipEdits` adds nothing to the module, and so can run on several threads.
void PrepareForOwnershipEdits(Module& module);

// Carries the edits out, splitting edges where it must. `dominators` is the function's tree.
EditCounts ApplyOwnershipEdits(Module& module, Function& function, const DominatorTree& dominators,
                               const OwnershipEdits& edits);

}  // namespace reclaim

#endif  // RECLAIM_IR_OWNERSHIP_EDITS_H_
