#include "reclaim/transforms/hold_searches.h"

#include <algorithm>
#include <map>
#include <vector>

#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/internal/borrows.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/sites.h"

namespace reclaim {
namespace {

// Of a loop without inner loops.
struct Body {
  bool builds = false, calls = false;
  std::vector<std::pair<BlockId, size_t>> exits;
};

std::map<uint32_t, Body> DescribeLoops(const Module& module, const Function& fn,
                                       const Loops& loops) {
  std::map<uint32_t, Body> bodies;
  for (BlockId block : fn.blocks()) {
    const uint32_t header = loops.LoopOf(block.index);
    if (header == kNoNode) continue;
    Body& body = bodies[header];
    for (InstId id : fn[block].insts) {
      body.builds |= fn[id].op == Opcode::kConstruct ? MakesObject(module, fn, fn[id])
                                                     : HasTrait(fn[id].op, kIsUpdate);
      body.calls |= IsCall(fn[id].op) || IsApply(fn[id].op);
    }
    for (size_t slot = 0; slot < fn.Edges(block).size(); ++slot) {
      if (loops.LoopOf(fn.Edges(block)[slot].target.index) != header)
        body.exits.emplace_back(block, slot);
    }
  }
  for (uint32_t node = 0; node < fn.num_blocks(); ++node) {
    if (!loops.IsHeader(node)) continue;
    bodies.erase(loops.Enclosing(node));
    if (loops.IsIrreducible(node)) bodies.erase(node);
  }
  return bodies;
}

int64_t HoldIn(Module& module, Function& fn, const std::vector<bool>& minds_late_release) {
  FunctionAnalyses analyses(fn);
  if (analyses.loops().empty()) return 0;
  const Borrows borrows(module, fn, analyses.flow(), [](ValueId) { return true; });
  int64_t held = 0;
  for (const auto& [header, body] : DescribeLoops(module, fn, analyses.loops())) {
    ValueList starts;
    for (ValueId cursor : fn[BlockId(header)].params) {
      const bool ends_early = std::ranges::any_of(body.exits, [&](const auto& exit) {
        const Inst& test = fn.Terminator(exit.first);
        return (test.op != Opcode::kMatch || test.operands[0] != cursor) &&
               !IsDeadEnd(fn.Terminator(test.edges[exit.second].target).op);
      });
      const TypeId type = fn.TypeOf(cursor);
      if (!body.builds && ends_early && borrows.KindOf(cursor) == Borrows::Kind::kPart &&
          borrows.StartOf(cursor).valid() &&
          analyses.dominance().StrictlyDominates(fn.BlockOf(borrows.StartOf(cursor)).index,
                                                 header) &&
          !(body.calls && minds_late_release[type.index]))
        starts.push_back(borrows.StartOf(cursor));
    }
    if (starts.empty()) continue;
    held += std::ssize(starts);
    Builder build(module, fn);
    for (const auto& [from, slot] : body.exits) {
      if (IsDeadEnd(fn.Terminator(fn.Edges(from)[slot].target).op)) continue;
      const InstId jump = build.Reopen(SplitEdge(fn, from, slot))[0];
      build.location = fn[jump].location;
      for (ValueId start : starts) build.Emit(Opcode::kKeep, {start});
      build.Keep(jump);
    }
  }
  return held;
}

}  // namespace

absl::StatusOr<HoldSearchesStats> HoldSearches(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, HoldSearchesPass()));
  HoldSearchesStats stats;
  if (HasDestructors(module) || module.num_ctors() == 0) return stats;
  RemoveUnreachableCode(module);
  const std::vector<bool> minds_late_release = MindsLateRelease(module);
  for (FuncId id : FunctionsWith(module, Opcode::kField))
    stats.searches_held += HoldIn(module, module[id], minds_late_release);
  return stats;
}

Pass HoldSearchesPass() {
  return DescribePass<HoldSearchesStats>(
      {.name = "hold-searches",
       .summary = "keeps a structure alive while a loop searches it, so that the loop borrows",
       .first_stage = Stage::kBuffered,
       .last_stage = Stage::kBuffered},
      HoldSearches, {{"searches_held", &HoldSearchesStats::searches_held}});
}

}  // namespace reclaim
