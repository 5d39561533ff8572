#include "reclaim/analysis/code_order.h"

#include <algorithm>
#include <utility>

#include "reclaim/ir/edit.h"

namespace reclaim {
CodeOrder::CodeOrder(const Function& function, FunctionAnalyses& analyses)
    : fn_(function),
      analyses_(analyses),
      positions_(function.num_insts()),
      seen_in_(function.num_blocks()),
      allowance_(50'000 + 40 * static_cast<int64_t>(CountInstructions(function))) {
  for (BlockId block : function.blocks()) {
    Renumber(block);
    is_reducible_ &= !analyses.loops().IsIrreducible(block.index);
  }
}

void CodeOrder::Renumber(BlockId block) {
  uint32_t position = 0;
  for (InstId id : fn_[block].insts) positions_.Grow(id) = position++;
  Spend(position / 16);
}

bool CodeOrder::Precedes(InstId a, InstId b) const {
  const BlockId first = fn_[a].block, second = fn_[b].block;
  return first == second ? positions_[a] < positions_[b]
                         : analyses_.dominance().Dominates(first.index, second.index);
}

bool CodeOrder::IsDefinedBefore(ValueId value, InstId inst) const {
  const InstId definition = fn_[value].inst;
  return definition.valid()
             ? Precedes(definition, inst)
             : analyses_.dominance().Dominates(fn_[value].block.index, fn_[inst].block.index);
}

void CodeOrder::RemarkOnLimits(Remarks* remarks) const {
  if (!is_reducible_)
    SayLimit(remarks, fn_.location,
             "this function has a loop with two ways in, so its arrays stay where they are");
  if (allowance_ < 0)
    SayLimit(remarks, fn_.location,
             "this function takes too long to search, so some of its arrays stay where they are");
}

bool CodeOrder::InSameLoop(BlockId a, BlockId b) const {
  return is_reducible_ && analyses_.loops().LoopOf(a.index) == analyses_.loops().LoopOf(b.index);
}

std::optional<std::vector<InstId>> CodeOrder::Between(InstId from, InstId to) {
  const BlockId first = fn_[from].block, last = fn_[to].block;
  if (!InSameLoop(first, last) || (first == last && positions_[from] > positions_[to]))
    return std::nullopt;
  const uint32_t header = analyses_.loops().LoopOf(first.index);
  std::vector<InstId> region;
  std::vector<BlockId> work = {first};
  ++walks_;
  while (!work.empty()) {
    const BlockId block = work.back();
    work.pop_back();
    const std::vector<InstId>& insts = fn_[block].insts;
    const size_t begin = block == first ? positions_[from] : 0,
                 end = block == last ? positions_[to] : insts.size();
    if (!Spend(end - begin + 1)) return std::nullopt;
    region.insert(region.end(), insts.begin() + static_cast<ptrdiff_t>(begin),
                  insts.begin() + static_cast<ptrdiff_t>(end));
    if (block == last) continue;
    const Inst& terminator = fn_.Terminator(block);
    if (terminator.edges.empty() && !IsDeadEnd(terminator.op)) return std::nullopt;
    for (const Edge& edge : terminator.edges) {
      if (edge.target == first || edge.target.index == header) return std::nullopt;
      if (std::exchange(seen_in_[edge.target], walks_) != walks_) work.push_back(edge.target);
    }
  }
  return region;
}

void MoveBefore(Function& function, CodeOrder& order, InstId inst, InstId target) {
  const BlockId from = std::exchange(function[inst].block, function[target].block);
  std::erase(function[from].insts, inst);
  std::vector<InstId>& insts = function[function[target].block].insts;
  insts.insert(std::ranges::find(insts, target), inst);
  order.Renumber(from);
  order.Renumber(function[target].block);
}

}  // namespace reclaim
