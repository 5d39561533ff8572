#ifndef RECLAIM_TRANSFORMS_INTERNAL_LOOP_EDITS_H_
#define RECLAIM_TRANSFORMS_INTERNAL_LOOP_EDITS_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "reclaim/analysis/effects.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Calls `edit` on a copy of each function that has arrays and a loop, in which constants stand at
// the entry, and loops have the form of counted_loops.h if they can. The copy replaces the function
// if `edit` says that it changed it. A function that may hold a destructor is left alone.
void EditArrayLoops(Module& module, absl::FunctionRef<bool(Function&, const Effects&)> edit);

// Restores that form, gives each value one instruction, and drops what has no effect and no use.
void StraightenLoops(Module& module, Function& function, const Effects& effects);

// Copies code within a function. What is neither copied nor mapped stands for itself.
class RegionCopy {
 public:
  explicit RegionCopy(Function& function) : fn_(function) {}

  void Map(ValueId from, ValueId to) { values_[from] = to; }
  void Map(absl::Span<const ValueId> from, absl::Span<const ValueId> to);
  void Map(BlockId from, BlockId to) { blocks_[from] = to; }
  ValueId operator()(ValueId value) const;
  BlockId operator()(BlockId block) const;

  // Makes an empty copy of each.
  void AddBlocks(absl::Span<const BlockId> blocks);
  Inst& Copy(Inst inst, BlockId to);
  // All but the terminator.
  void CopyBody(BlockId from, BlockId to);

 private:
  Function& fn_;
  absl::flat_hash_map<ValueId, ValueId> values_;
  absl::flat_hash_map<BlockId, BlockId> blocks_;
};

// Adds a loop from `start` to `limit` that carries values, and gives the last of them.
ValueList AddLoop(Builder& build, ValueId start, ValueId limit, ValueList initial,
                  absl::FunctionRef<ValueList(ValueId counter, const ValueList& carried)> step);

// Traps as an array does, unless `0 <= index < size`, or `<= size` if `comparison` says so.
void RequireInRange(Builder& build, ValueId index, ValueId size, Opcode comparison = Opcode::kLt);

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_INTERNAL_LOOP_EDITS_H_
