#include "reclaim/transforms/internal/sum_nests.h"

#include <algorithm>

#include "reclaim/analysis/internal/array_producers.h"
#include "reclaim/analysis/internal/index_terms.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

// Of what comes before and after the inner loop, which is copied too.
constexpr size_t kMaxOtherInsts = 80;

}  // namespace

std::optional<SumNest> FindSumNest(const Module& module, const Function& function,
                                   const CountedLoops& loops, const Effects& effects,
                                   const CountedLoop& outer) {
  const Function& fn = function;
  const absl::Span<const BlockId> blocks = loops.Blocks(outer.header);
  const CountedLoop* inner = blocks.size() > 4 ? loops.At(blocks[2]) : nullptr;
  if (inner == nullptr || fn[inner->entry].block != outer.body ||
      fn[inner->back].block != inner->body || loops.Varies(outer, inner->start) ||
      loops.Varies(outer, inner->limit) || fn[inner->header].params.size() < 2 ||
      !std::ranges::all_of(fn[inner->header].params,
                           [&](ValueId param) { return IsScalar(fn.TypeOf(param)); }))
    return std::nullopt;
  SumNest nest{outer, *inner, blocks.subspan(4)};
  size_t size = fn[outer.body].insts.size();
  EffectSet before = kNoEffect, after = kNoEffect;
  for (BlockId block : {outer.body, inner->body}) {
    for (InstId id : fn[block].insts) {
      const Inst& inst = fn[id];
      bool is_independent = true;
      ForEachUse(inst, [&](ValueId value) {
        is_independent &= fn[value].block != outer.header || value == outer.counter;
      });
      const bool makes_object = !inst.results.empty() &&
                                module.IsReference(fn.TypeOf(inst.results[0])) && !IsView(inst.op);
      if (!is_independent || makes_object ||
          (effects.Of(fn, inst) & (block == outer.body ? ~kTraps : kAllEffects)) != 0)
        return std::nullopt;
      before |= effects.Of(fn, inst);
      nest.cost += block == inner->body ? CostOf(fn, inst) : 0;
    }
  }
  for (BlockId block : nest.rest) {
    if (loops.Around(block) != outer.header || (size += fn[block].insts.size()) > kMaxOtherInsts)
      return std::nullopt;
    for (InstId id : fn[block].insts) after |= effects.Of(fn, fn[id]);
    for (const Edge& edge : fn.Edges(block)) {
      if (!loops.Contains(outer.header, edge.target)) return std::nullopt;
    }
  }
  return before == kNoEffect || after == kNoEffect ? std::optional(nest) : std::nullopt;
}

bool ReadsColumns(const Module& module, const Function& function, const CountedLoops& loops,
                  const SumNest& nest) {
  const auto moves = [&](const CountedLoop& loop, const ValueList& terms) {
    return std::ranges::any_of(terms, [&](ValueId term) {
      const std::optional<CountedLoops::Stride> stride = loops.StrideOf(loop, term);
      return &loop == &nest.outer && loops.Varies(nest.inner, term)
                 ? term != nest.inner.counter
                 : !stride || stride->constant != 0;
    });
  };
  bool gains = false;
  for (InstId id : function[nest.inner.body].insts) {
    const Inst& inst = function[id];
    // What the inner loop needs of the block before it would be computed again in each round.
    for (ValueId operand : inst.operands) {
      if (function.BlockOf(operand) == nest.outer.body && !loops.StrideOf(nest.outer, operand) &&
          !IsView(function[function[operand].inst].op) &&
          function[function[operand].inst].op != Opcode::kIndex)
        return false;
    }
    if (inst.op != Opcode::kIndex) continue;
    const auto [along_rows, others] = TermsOf(module, function, inst);
    if (moves(nest.outer, others)) return false;
    gains |= moves(nest.outer, along_rows) && moves(nest.inner, others);
  }
  return gains;
}

}  // namespace reclaim
