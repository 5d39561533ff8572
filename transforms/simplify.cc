#include "reclaim/transforms/simplify.h"

#include <utility>
#include <vector>

#include "absl/hash/hash.h"
#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/internal/local_flow.h"
#include "reclaim/analysis/redundant_params.h"
#include "reclaim/base/status.h"
#include "reclaim/base/worklist.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/parallel.h"
#include "reclaim/transforms/fold.h"

namespace reclaim {
namespace {

int64_t RemoveDeadCode(Function& fn, const Effects& effects) {
  std::vector<Arc> needs = JumpArcs(fn);
  for (Arc& need : needs) std::swap(need.from, need.to);
  Worklist live(fn.num_values() + fn.num_insts());
  const auto node_of = [&](InstId id) { return static_cast<uint32_t>(fn.num_values() + id.index); };
  for (BlockId block : fn.blocks()) {
    for (InstId id : fn[block].insts) {
      if (!effects.IsRemovable(fn, fn[id])) live.Add(node_of(id));
    }
  }
  const Digraph arguments(fn.num_values(), needs);
  while (!live.done()) {
    const uint32_t node = live.Take();
    if (node >= fn.num_values()) {
      for (ValueId operand : fn[InstId(node - fn.num_values())].operands) live.Add(operand.index);
    } else if (const InstId inst = fn[ValueId(node)].inst; inst.valid()) {
      live.Add(node_of(inst));
    } else {
      for (uint32_t argument : arguments[node]) live.Add(argument);
    }
  }
  int64_t removed = 0, dead_params = 0;
  for (BlockId block : fn.blocks()) {
    removed += std::erase_if(fn[block].insts, [&](InstId id) { return !live.Has(node_of(id)); });
    for (ValueId param : fn[block].params)
      dead_params += block != Function::kEntry && !live.Has(param.index) ? 1 : 0;
  }
  if (dead_params > 0) RemoveBlockParams(fn, [&](ValueId param) { return !live.Has(param.index); });
  return removed + dead_params;
}

// Leads edges past blocks that only jump, and copies a lone `return` into the jumps to it.
int64_t SkipEmptyBlocks(Function& fn) {
  IdMap<ValueId, bool> used_elsewhere(fn.num_values());
  IdMap<ValueId, uint32_t> position(fn.num_values());
  fn.ForEachInst([&](const Inst& inst) {
    ForEachUse(inst, [&](ValueId use) { used_elsewhere[use] |= fn[use].block != inst.block; });
  });
  IdMap<BlockId, bool> is_empty(fn.num_blocks());
  int64_t skipped = 0;
  // In postorder a target has been dealt with already, so one step is all that an edge needs.
  for (uint32_t node : DepthFirstSearch(SuccessorGraph(fn), 0).postorder) {
    const BlockId block(node);
    Inst& terminator = fn.Terminator(block);
    for (Edge& edge : terminator.edges) {
      if (!is_empty[edge.target]) continue;
      const Inst& next = fn.Terminator(edge.target);
      ValueList passed = next.op == Opcode::kJump ? next.edges[0].args : next.operands;
      if (passed.size() > 8 + 2 * edge.args.size() ||
          (next.op == Opcode::kReturn && terminator.op != Opcode::kJump))
        continue;
      for (ValueId& value : passed) {
        if (fn[value].block == edge.target) value = edge.args[position[value]];
      }
      ++skipped;
      if (next.op == Opcode::kReturn) {
        terminator = {.op = Opcode::kReturn,
                      .operands = std::move(passed),
                      .location = next.location,
                      .block = block};
        break;
      }
      edge = {next.edges[0].target, std::move(passed), edge.key};
    }
    is_empty[block] = fn[block].insts.size() == 1 &&
                      (terminator.op == Opcode::kReturn ||
                       (terminator.op == Opcode::kJump && terminator.edges[0].target != block));
    for (uint32_t i = 0; i < fn[block].params.size(); ++i) {
      position[fn[block].params[i]] = i;
      is_empty[block] &= !used_elsewhere[fn[block].params[i]];
    }
  }
  return skipped;
}

int64_t MergeBlocks(Function& fn) {
  IdMap<BlockId, uint32_t> in_degree(fn.num_blocks());
  for (BlockId block : fn.blocks()) {
    for (const Edge& edge : fn.Edges(block)) ++in_degree[edge.target];
  }
  Substitution params;
  int64_t merged = 0;
  for (uint32_t node : DepthFirstSearch(SuccessorGraph(fn), 0).preorder) {
    std::vector<InstId>& insts = fn[BlockId(node)].insts;
    while (!insts.empty() && fn[insts.back()].op == Opcode::kJump &&
           in_degree[fn[insts.back()].edges[0].target] == 1) {
      const Edge& edge = fn[insts.back()].edges[0];
      const Block next = std::exchange(fn[edge.target], {});
      for (size_t i = 0; i < edge.args.size(); ++i) params.Set(next.params[i], edge.args[i]);
      insts.pop_back();
      for (InstId id : next.insts) fn[insts.emplace_back(id)].block = BlockId(node);
      ++merged;
    }
  }
  params.Apply(fn);
  return merged;
}

// A pointer that a tail call passes would have to be owned, where a plain call can lend it.
int64_t MarkTailCalls(const Module& module, Function& fn) {
  int64_t marked = 0;
  for (BlockId block : fn.blocks()) {
    std::vector<InstId>& insts = fn[block].insts;
    if (insts.size() < 2 || fn.Terminator(block).op != Opcode::kReturn) continue;
    Inst& call = fn[insts[insts.size() - 2]];
    bool is_tail = (call.op == Opcode::kCall || call.op == Opcode::kApply) &&
                   call.results == fn.Terminator(block).operands;
    for (const ValueList* values : {&call.operands, &call.results}) {
      for (ValueId value : *values) is_tail &= !module.Is(fn.TypeOf(value), TypeKind::kPointer);
    }
    if (!is_tail) continue;
    call.op = call.op == Opcode::kCall ? Opcode::kTailCall : Opcode::kTailApply;
    call.results.clear();
    insts.pop_back();
    ++marked;
  }
  return marked;
}

// Of everything that simplifying reads. Callees go by name, since their numbers change.
uint64_t Fingerprint(const Module& module, const Function& fn, const Effects& effects) {
  uint64_t hash = 0;
  const auto add = [&](uint64_t high, uint64_t low = 0) {
    hash = absl::HashOf(hash + (high << 32), low);
  };
  for (BlockId block : fn.blocks()) {
    for (ValueId param : fn[block].params) add(param.index, fn.TypeOf(param).index);
    for (InstId id : fn[block].insts) {
      const Inst& inst = fn[id];
      add(static_cast<uint64_t>(inst.op) << 16 | inst.flags, inst.bits);
      if (Info(inst.op).immediate == Immediate::kFunction) {
        const Function& callee = module[inst.function()];
        add(callee.name.index, callee.params().size() << 8 | effects.Of(inst.function()));
      } else if (Info(inst.op).immediate != Immediate::kNone) {
        add(inst.symbol, effects.Of(fn, inst));
      }
      for (ValueId result : inst.results) add(result.index, fn.TypeOf(result).index);
      ForEachUse(inst, [&](ValueId use) { add(use.index); });
      for (const Edge& edge : inst.edges) add(edge.target.index, edge.key);
    }
  }
  return hash;
}

void SimplifyFunction(Module& module, Function& fn, const Effects& effects,
                      const DestructorHolders& holders, SimplifyStats& stats, Remarks* remarks) {
  // Each decided branch can decide one more, which would take a sweep for each.
  constexpr int kMaxSweeps = 6;
  RemoveUnreachableBlocks(fn);
  for (int sweep = 0; sweep < kMaxSweeps; ++sweep) {
    const FoldCounts folds = Fold(module, fn, holders, remarks);
    if (folds.branches > 0) RemoveUnreachableBlocks(fn);
    const auto redundant = FindRedundantParams(fn);
    ReplaceBlockParams(fn, redundant);
    stats.dead_removed += RemoveDeadCode(fn, effects) + std::ssize(redundant);
    int64_t merged = SkipEmptyBlocks(fn);
    if (merged > 0) RemoveUnreachableBlocks(fn);
    merged += MergeBlocks(fn);
    stats.folded += folds.values;
    stats.branches_decided += folds.branches;
    stats.blocks_merged += merged;
    if (folds.branches + merged == 0 && redundant.empty()) break;
    if (sweep + 1 == kMaxSweeps)
      SayLimit(remarks, fn.location, "this function still changed in the last of ", kMaxSweeps,
               " sweeps");
  }
  stats.folded += MarkTailCalls(module, fn);
}

absl::StatusOr<SimplifyStats> RunWithRemarks(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, SimplifyPass()));
  const Effects effects(module);
  const DestructorHolders holders(module);
  IdMap<FuncId, SimplifyStats> each(module.num_functions());
  ForEachFunction(module, remarks, [&](FuncId id, Remarks* own) {
    Function& fn = module[id];
    // Most functions are as the last run left them.
    const uint64_t before = Fingerprint(module, fn, effects);
    if (fn.is_foreign() || before == fn.simple_as) return;
    SimplifyFunction(module, fn, effects, holders, each[id], own);
    if (each[id] == SimplifyStats()) fn.simple_as = before;
  });
  // Only now, since other functions read the parameters that this moves.
  ForEachFunction(module, [&](FuncId id) {
    if (!module[id].is_foreign() && module[id].num_insts() > CountInstructions(module[id]) * 5 / 4)
      Compact(module[id]);
  });
  SimplifyStats stats;
  for (FuncId id : module.functions()) {
    stats.folded += each[id].folded;
    stats.branches_decided += each[id].branches_decided;
    stats.blocks_merged += each[id].blocks_merged;
    stats.dead_removed += each[id].dead_removed;
  }
  return stats;
}

}  // namespace

absl::StatusOr<SimplifyStats> Simplify(Module& module) { return RunWithRemarks(module, nullptr); }

Pass SimplifyPass() {
  return DescribePass<SimplifyStats>({.name = "simplify",
                                      .summary = "folds what is known, and removes dead code",
                                      .first_stage = Stage::kClosed,
                                      .last_stage = Stage::kClosed},
                                     RunWithRemarks,
                                     {{"folded", &SimplifyStats::folded},
                                      {"branches_decided", &SimplifyStats::branches_decided},
                                      {"blocks_merged", &SimplifyStats::blocks_merged},
                                      {"dead_removed", &SimplifyStats::dead_removed}});
}

}  // namespace reclaim
