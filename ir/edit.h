#ifndef RECLAIM_IR_EDIT_H_
#define RECLAIM_IR_EDIT_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "reclaim/base/digraph.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/function.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// One node per block id, and one arc per edge, in the order of the terminator.
Digraph SuccessorGraph(const Function& function);

// How many instructions are in blocks.
size_t CountInstructions(const Function& function);
size_t CountInstructions(const Module& module);

// For a pass to see whether it has anything to do, before it pays for an analysis.
bool HasAny(const Function& function, absl::Span<const Opcode> ops);
bool HasType(const Module& module, TypeKind kind);
// The functions that have such an instruction.
std::vector<FuncId> FunctionsWith(const Module& module, absl::Span<const Opcode> ops);
std::vector<FuncId> FunctionsWith(const Module& module, Opcode op);

// Values that stand for others. A pass collects these as it goes, and applies them in one sweep.
class Substitution {
 public:
  void Set(ValueId from, ValueId to) { replacement_.Grow(from) = to; }
  // Follows chains to their end.
  ValueId operator()(ValueId value);
  void Apply(Inst& inst);
  void Apply(Function& function);

 private:
  IdMap<ValueId, ValueId> replacement_;
};

// Puts a new block, which only jumps, on the `slot`th edge of `from`. The arguments move to its
// jump.
BlockId SplitEdge(Function& function, BlockId from, size_t slot);

// Returns whether there were any.
bool RemoveUnreachableBlocks(Function& function);

// The same for every function, with the nested functions that were defined in such blocks.
void RemoveUnreachableCode(Module& module);

// Moves the code and the parameters of the entry block to a new block, which can be jumped to. The
// entry block gets new parameters, and passes them on.
BlockId SplitEntry(Function& function, NameId name);

// Unlinks the chosen instructions, and returns how many.
size_t RemoveInstructions(Function& function, absl::FunctionRef<bool(const Inst&)> chosen);

// Drops the chosen parameters of blocks other than the entry, with their arguments.
void RemoveBlockParams(Function& function, absl::FunctionRef<bool(ValueId)> chosen);

// Drops each of these block parameters, and has its uses take the value that it is paired with.
void ReplaceBlockParams(Function& function,
                        absl::Span<const std::pair<ValueId, ValueId>> replacements);

// Rewrites the `tail_call` or `tail_apply` that ends `block` as a call and a return.
void DemoteTailCall(Function& function, BlockId block);
// The same in a block that came from a function with these results.
void DemoteTailCall(Function& function, BlockId block, absl::Span<const TypeId> results);

// Makes the results of `inst`, which is to go, the parameters of a new block.
BlockId AddBlockForResults(Function& function, const Inst& inst);

// Copies the reachable blocks of `source` to the end of `destination`, and returns the copy of the
// entry block.
BlockId CloneBlocks(const Function& source, Function& destination);

// Renumbers the function in reverse postorder, and forgets what was unlinked or is unreachable.
// Not for a function that others are nested in, since they name its values.
void Compact(Function& function);

// Adds a function with the parameters and results of `callee`, all owned, that only calls it.
FuncId AddOwningWrapper(Module& module, FuncId callee);

}  // namespace reclaim

#endif  // RECLAIM_IR_EDIT_H_
