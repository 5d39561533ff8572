#ifndef RECLAIM_ANALYSIS_INTERNAL_COUNTED_LOOPS_H_
#define RECLAIM_ANALYSIS_INTERNAL_COUNTED_LOOPS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/base/digraph.h"
#include "reclaim/ir/function.h"

namespace reclaim {

// A loop in this form, which `StraightenLoops` gives to those that can have it:
//
//   jump ^header(%start, ...)                                    `entry`
//   ^header(%counter, ...): branch lt %counter, %limit, ^body, ^exit
//   ^body: ... jump ^header(add %counter, 1, ...)                `back`
struct CountedLoop {
  BlockId header, body, exit;
  InstId entry, back;
  // Of the counter among the parameters.
  size_t position;
  ValueId counter, start, limit;
};

// Needs: no unreachable blocks. A function with an irreducible loop has none.
// Costs: near linear.
class CountedLoops {
 public:
  CountedLoops(const Function& function, FunctionAnalyses& analyses);

  // Each loop is contiguous, and only back edges go backwards.
  const std::vector<BlockId>& order() const { return order_; }
  // Outer and earlier ones first.
  const std::vector<CountedLoop>& all() const { return all_; }
  // Null if `header` is none, or heads another kind of loop.
  const CountedLoop* At(BlockId header) const {
    return header.valid() && index_[header] != 0 ? &all_[index_[header] - 1] : nullptr;
  }

  // These take the header of any loop, and give none outside all.
  BlockId Around(BlockId block) const { return BlockId(loops_.LoopOf(block.index)); }
  BlockId Enclosing(BlockId header) const { return BlockId(loops_.Enclosing(header.index)); }
  absl::Span<const BlockId> Blocks(BlockId header) const;
  bool Contains(BlockId header, BlockId block) const {
    return block.index < index_.size() && tree_.IsAncestor(header.index, block.index);
  }

  bool Varies(const CountedLoop& loop, ValueId value) const {
    return Contains(loop.header, fn_.BlockOf(value));
  }
  // Whether the block runs exactly once in each round that ends.
  bool IsOnSpine(const CountedLoop& loop, BlockId block) const;

  // How a value moves from one round to the next.
  struct Stride {
    // Unless it is a constant, it is at least the same in all rounds.
    std::optional<int64_t> constant;
  };
  // For a few sums and products of the counter and of what does not vary. They can be computed
  // before the loop too.
  std::optional<Stride> StrideOf(const CountedLoop& loop, ValueId value, int depth = 0) const;

  enum class Step : uint8_t { kRefused, kLooks, kGivesNext };
  // Follows a parameter of a header through one round. `judge` sees each instruction that takes a
  // version of it, with the position of that. False if one is refused or takes two, or if a version
  // and another value meet.
  bool Follow(ValueId carried, absl::FunctionRef<Step(const Inst&, size_t)> judge) const;
  // The one operation that takes such a parameter to its next value, if rounds can do that in any
  // order, and nothing else looks at it.
  std::optional<Opcode> FoldInto(ValueId total) const;

 private:
  std::optional<CountedLoop> Recognize(BlockId header) const;

  const Function& fn_;
  const ControlFlow& flow_;
  const Loops& loops_;
  const Dominance& dominance_;
  DepthFirstSearch tree_;
  std::vector<BlockId> order_;
  std::vector<CountedLoop> all_;
  IdMap<BlockId, uint32_t> index_;
};

bool LeadsToTrap(const Function& function, const Edge& edge);
bool IsInteger(const Function& function, ValueId value, int64_t constant);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_COUNTED_LOOPS_H_
