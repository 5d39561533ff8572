#include "reclaim/transforms/unbranch_totals.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "reclaim/analysis/internal/array_producers.h"
#include "reclaim/analysis/internal/counted_loops.h"
#include "reclaim/base/status.h"
#include "reclaim/transforms/internal/loop_edits.h"

namespace reclaim {
namespace {

// Of the arm, which will run in every round.
constexpr int kMaxCost = 6;

// A branch whose one edge leads to `arm`, which goes on to where the other leads.
struct Detour {
  BlockId block, arm;
  bool is_taken_if_true;
  Edge direct;
  // What the arm adds to each argument, if anything.
  ValueList addends;
};

std::optional<Detour> FindDetour(const Function& fn, const Digraph& predecessors, BlockId block,
                                 size_t slot) {
  const Inst& branch = fn.Terminator(block);
  Detour detour{block, branch.edges[slot].target, slot == 0, branch.edges[1 - slot]};
  if (const Inst& first = fn[fn[detour.direct.target].insts[0]];
      first.op == Opcode::kJump && detour.direct.args.empty())
    detour.direct = first.edges[0];
  const Inst& jump = fn.Terminator(detour.arm);
  if (jump.op != Opcode::kJump || jump.edges[0].target != detour.direct.target ||
      predecessors[detour.arm.index].size() != 1 || !fn[detour.arm].params.empty())
    return std::nullopt;
  int cost = 0;
  for (InstId id :
       absl::MakeConstSpan(fn[detour.arm].insts).first(fn[detour.arm].insts.size() - 1)) {
    const Inst& inst = fn[id];
    if ((!HasTrait(inst.op, kIsArithmetic) && inst.op != Opcode::kConvert) ||
        LocalEffects(fn, inst) != kNoEffect || !IsInteger(fn.TypeOf(inst.operands[0])) ||
        (cost += CostOf(fn, inst)) > kMaxCost)
      return std::nullopt;
  }
  for (size_t i = 0; i < detour.direct.args.size(); ++i) {
    const ValueId before = detour.direct.args[i], after = jump.edges[0].args[i];
    ValueId& addend = detour.addends.emplace_back();
    if (before == after) continue;
    const Inst* sum = fn.DefinedBy(after, Opcode::kAdd);
    if (sum == nullptr || !IsInteger(fn.TypeOf(after)) ||
        std::ranges::count(sum->operands, before) == 0)
      return std::nullopt;
    addend = sum->operands[sum->operands[0] == before ? 1 : 0];
  }
  return detour;
}

void Remove(Builder& build, Detour detour) {
  using enum Opcode;
  Function& fn = build.function();
  build.location = fn.Terminator(detour.block).location;
  ValueId taken = fn.Terminator(detour.block).operands[0];
  fn[build.block = detour.block].insts.pop_back();
  if (!detour.is_taken_if_true) taken = build.Emit(kNot, {taken}, kBoolType);
  RegionCopy copy(fn);
  copy.CopyBody(detour.arm, detour.block);
  for (size_t i = 0; i < detour.addends.size(); ++i) {
    if (!detour.addends[i].valid()) continue;
    const ValueId addend = copy(detour.addends[i]);
    const TypeId type = fn.TypeOf(addend);
    const ValueId added = IsInteger(fn, addend, 1)
                              ? build.Emit(kConvert, {taken}, type)
                              : build.Emit(kSelect, {taken, addend, build.Const(type, 0)}, type);
    detour.direct.args[i] = build.Binary(kAdd, detour.direct.args[i], added);
  }
  build.Jump(detour.direct.target, std::move(detour.direct.args));
}

}  // namespace

absl::StatusOr<UnbranchTotalsStats> UnbranchTotals(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, UnbranchTotalsPass()));
  UnbranchTotalsStats stats;
  EditArrayLoops(module, [&](Function& fn, const Effects&) {
    FunctionAnalyses analyses(fn);
    const CountedLoops loops(fn, analyses);
    std::vector<Detour> detours;
    for (BlockId block : loops.order()) {
      if (fn.Terminator(block).op != Opcode::kBranch || loops.At(loops.Around(block)) == nullptr)
        continue;
      std::optional<Detour> detour = FindDetour(fn, analyses.flow().predecessors(), block, 0);
      if (!detour) detour = FindDetour(fn, analyses.flow().predecessors(), block, 1);
      if (detour) detours.push_back(*std::move(detour));
    }
    Builder build(module, fn);
    for (const Detour& detour : detours) Remove(build, detour);
    stats.branches_removed += std::ssize(detours);
    return !detours.empty();
  });
  return stats;
}

Pass UnbranchTotalsPass() {
  return DescribePass<UnbranchTotalsStats>(
      {.name = "unbranch-totals",
       .summary = "counts and sums under a condition without a branch",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      UnbranchTotals, {{"branches_removed", &UnbranchTotalsStats::branches_removed}});
}

}  // namespace reclaim
