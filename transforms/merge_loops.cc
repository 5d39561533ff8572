#include "reclaim/transforms/merge_loops.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "reclaim/analysis/internal/counted_loops.h"
#include "reclaim/analysis/internal/update_hazards.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/transforms/internal/loop_edits.h"

namespace reclaim {
namespace {

// Each round halves a row of loops, or goes one deeper into a nest.
constexpr int kMaxRounds = 4;
// A longer loop runs out of registers.
constexpr size_t kMaxInsts = 160;

struct Merge {
  const CountedLoop &first, &second;
  // Of the instructions between them. Those that need the first's results go after both.
  std::vector<InstId> before, after;
};

// Nothing if it is too long, or may end early.
std::optional<std::vector<InstId>> BodyOf(const Function& fn, const CountedLoops& loops,
                                          const CountedLoop& loop) {
  std::vector<InstId> insts;
  for (BlockId block : loops.Blocks(loop.header)) {
    if (insts.size() + fn[block].insts.size() > kMaxInsts ||
        (loops.Around(block) == block && loops.At(block) == nullptr))
      return std::nullopt;
    insts.insert(insts.end(), fn[block].insts.begin(), fn[block].insts.end());
    for (const Edge& edge : fn.Edges(block)) {
      if (block != loop.header && !loops.Contains(loop.header, edge.target)) return std::nullopt;
    }
  }
  return insts;
}

std::optional<Merge> PlanMerge(const Module& module, const Function& fn, const CountedLoops& loops,
                               const Effects& effects, UpdateHazards& hazards,
                               const CountedLoop& first) {
  const Inst& entry = fn.Terminator(first.exit);
  const CountedLoop* second = entry.op == Opcode::kJump ? loops.At(entry.edges[0].target) : nullptr;
  if (second == nullptr || &fn[second->entry] != &entry || first.start != second->start ||
      first.limit != second->limit)
    return std::nullopt;
  const auto early = BodyOf(fn, loops, first), late = BodyOf(fn, loops, *second);
  if (!early || !late) return std::nullopt;
  absl::flat_hash_set<ValueId> read, results;
  for (InstId id : *early) {
    if (effects.Of(fn, fn[id]) != kNoEffect) return std::nullopt;
    for (ValueId operand : fn[id].operands) {
      if (!module.IsReference(fn.TypeOf(operand)) || loops.Varies(first, operand)) continue;
      if (hazards.Between(operand, hazards.Position(fn[first.exit].insts[0]),
                          hazards.Position(late->back())) != nullptr)
        return std::nullopt;
      if (fn[id].op == Opcode::kIndex) read.insert(operand);
    }
  }
  const auto needs_first = [&](const Inst& inst) {
    bool needs = false;
    ForEachUse(inst, [&](ValueId value) {
      needs |= loops.Varies(first, value) || results.contains(value);
    });
    return needs;
  };
  Merge merge{first, *second};
  for (InstId id : fn[first.exit].insts) {
    const bool sinks = needs_first(fn[id]);
    if (sinks && (id == second->entry || effects.Of(fn, fn[id]) != kNoEffect)) return std::nullopt;
    if (sinks) results.insert(fn[id].results.begin(), fn[id].results.end());
    if (id != second->entry) (sinks ? merge.after : merge.before).push_back(id);
  }
  const bool shares = std::ranges::any_of(*late, [&](InstId id) {
    return fn[id].op == Opcode::kIndex && read.contains(fn[id].operands[0]);
  });
  if (!shares || std::ranges::any_of(*late, [&](InstId id) { return needs_first(fn[id]); }))
    return std::nullopt;
  return merge;
}

void Apply(Builder& build, const Merge& merge, Substitution& same) {
  Function& fn = build.function();
  const CountedLoop &first = merge.first, &second = merge.second;
  build.block = fn[first.entry].block;
  fn[build.block].insts.pop_back();
  for (InstId id : merge.before) build.Keep(id);
  build.Keep(first.entry);
  Edge& back = fn[first.back].edges[0];
  same.Set(fn.Terminator(second.header).operands[0], fn.Terminator(first.header).operands[0]);
  same.Set(second.counter, first.counter);
  for (size_t i = 0; i < fn[second.header].params.size(); ++i) {
    const ValueId param = fn[second.header].params[i];
    if (i == second.position) continue;
    same.Set(param, fn.AddParam(first.header, fn.TypeOf(param), fn[param].name));
    fn[first.entry].edges[0].args.push_back(fn[second.entry].edges[0].args[i]);
    back.args.push_back(fn[second.back].edges[0].args[i]);
  }
  fn[second.back].edges[0] = std::exchange(back, {second.body});
  build.Reopen(first.exit);
  for (InstId id : merge.after) build.Keep(id);
  build.Jump(second.exit);
}

int64_t MergeOnce(Module& module, Function& fn, const Effects& effects,
                  const IdMap<FuncId, bool>& updaters) {
  FunctionAnalyses analyses(fn);
  const CountedLoops loops(fn, analyses);
  if (loops.all().size() < 2) return 0;
  UpdateHazards hazards(module, fn, loops, updaters);
  std::vector<Merge> merges;
  for (const CountedLoop& loop : loops.all()) {
    // Each must start in a block that no other merge rewrites.
    if (!merges.empty() &&
        hazards.Position(loop.entry) <=
            hazards.Position(fn[loops.Blocks(merges.back().second.header).back()].insts.back()))
      continue;
    if (std::optional<Merge> merge = PlanMerge(module, fn, loops, effects, hazards, loop))
      merges.push_back(*std::move(merge));
  }
  Builder build(module, fn);
  Substitution same;
  for (const Merge& merge : merges) Apply(build, merge, same);
  same.Apply(fn);
  return std::ssize(merges);
}

}  // namespace

absl::StatusOr<MergeLoopsStats> MergeLoops(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, MergeLoopsPass()));
  MergeLoopsStats stats;
  std::optional<IdMap<FuncId, bool>> updaters;
  EditArrayLoops(module, [&](Function& fn, const Effects& effects) {
    if (!updaters) updaters = FindUpdaters(module);
    const int64_t before = stats.loops_merged;
    for (int round = 0; round < kMaxRounds; ++round) {
      const int64_t merged = MergeOnce(module, fn, effects, *updaters);
      if (merged == 0) break;
      stats.loops_merged += merged;
      StraightenLoops(module, fn, effects);
    }
    return stats.loops_merged > before;
  });
  return stats;
}

Pass MergeLoopsPass() {
  return DescribePass<MergeLoopsStats>(
      {.name = "merge-loops",
       .summary = "merges neighbouring loops over one range that read the same array",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      MergeLoops, {{"loops_merged", &MergeLoopsStats::loops_merged}});
}

}  // namespace reclaim
