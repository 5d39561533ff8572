#include "reclaim/transforms/thread_jumps.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "reclaim/analysis/function_analyses.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/cases.h"
#include "reclaim/ir/clone.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/parallel.h"
#include "reclaim/ir/scalar.h"
#include "reclaim/ir/typing.h"

namespace reclaim {
namespace {

// The block is copied for each way out of it, and what it defines goes through slots.
constexpr size_t kMaxInsts = 6, kMaxParams = 16, kMaxEdges = 64;

bool IsSmall(const Function& fn, BlockId block) {
  return fn.Edges(block).size() <= kMaxEdges && fn[block].insts.size() <= kMaxInsts &&
         fn[block].params.size() <= kMaxParams;
}

// What the target's terminator tests when it is entered by `edge`.
std::optional<uint64_t> Decide(const Function& fn, const Edge& edge) {
  const Block& target = fn[edge.target];
  const Inst& test = fn.Terminator(edge.target);
  if (test.edges.size() < 2) return std::nullopt;
  const auto known = [&](ValueId value) -> std::optional<uint64_t> {
    if (fn[value].block == edge.target)
      value = edge.args[std::ranges::find(target.params, value) - target.params.begin()];
    return KeyOfValue(fn, value);
  };
  std::optional<uint64_t> key = known(test.operands[0]);
  if (const InstId id = fn[test.operands[0]].inst;
      id.valid() && IsComparison(fn[id].op) && fn[id].block == edge.target) {
    const std::optional<uint64_t> left = known(fn[id].operands[0]),
                                  right = known(fn[id].operands[1]);
    const TypeId type = fn.TypeOf(fn[id].operands[0]);
    if (left && right)
      key = EvaluateScalar(fn[id].op, IsScalar(type) ? type : kU64Type, *left, *right);
  }
  return key;
}

// Passes the values of the chosen blocks to other blocks through slots.
void Demote(Module& module, Function& fn, const IdMap<BlockId, bool>& chosen) {
  Builder build(module, fn);
  IdMap<ValueId, ValueId> slots(fn.num_values());
  IdMap<BlockId, ValueList> exported(fn.num_blocks());
  std::vector<std::pair<ValueId, BlockId>> far_uses;
  fn.ForEachInst([&](const Inst& inst) {
    ForEachUse(inst, [&](ValueId use) {
      if (chosen[fn.BlockOf(use)] && fn.BlockOf(use) != inst.block)
        far_uses.emplace_back(use, fn.BlockOf(use));
    });
  });
  const std::vector<InstId> entry = build.Reopen(Function::kEntry);
  for (const auto& [value, home] : far_uses) {
    if (slots[value].valid()) continue;
    slots[value] = build.Slot(fn.TypeOf(value), fn[value].name);
    exported[home].push_back(value);
  }
  for (InstId id : entry) build.Keep(id);
  for (BlockId block : fn.blocks()) {
    for (InstId id : build.Reopen(block)) {
      build.location = fn[id].location;
      ForEachUse(fn[id], [&](ValueId& use) {
        if (slots[use].valid() && fn.BlockOf(use) != block) use = build.Load(slots[use]);
      });
      for (ValueId value : IsTerminator(fn[id].op) ? exported[block] : ValueList())
        build.Store(slots[value], value);
      build.Keep(id);
    }
  }
}

BlockId CopyTaking(Function& fn, Cloner& cloner, BlockId block, size_t way) {
  const BlockId copy = fn.AddBlock(fn[block].name);
  cloner.CopyParams(block, copy);
  for (InstId id : fn[block].insts) {
    cloner.Copy(
        IsTerminator(fn[id].op)
            ? Inst{.op = Opcode::kJump, .edges = {fn[id].edges[way]}, .location = fn[id].location}
            : fn[id],
        copy);
  }
  return copy;
}

struct Shortcut {
  BlockId from;
  size_t slot;
  // The edge that the test takes, if its block is small.
  std::optional<size_t> way;
};

std::vector<Shortcut> DecidedEdges(const Function& fn, bool large_too) {
  std::vector<Shortcut> decided;
  for (BlockId block : fn.blocks()) {
    const absl::Span<const Edge> edges = fn.Edges(block);
    for (size_t slot = 0; slot < edges.size(); ++slot) {
      const BlockId target = edges[slot].target;
      if (edges[slot].args.empty() || (!large_too && !IsSmall(fn, target))) continue;
      if (const std::optional<uint64_t> key = Decide(fn, edges[slot]))
        decided.push_back({block, slot,
                           IsSmall(fn, target)
                               ? std::optional(EdgeForKey(fn.Terminator(target), *key))
                               : std::nullopt});
    }
  }
  return decided;
}

std::vector<Shortcut> FindShortcuts(const Module& module, Function& fn, Remarks* remarks) {
  std::vector<Shortcut> shortcuts = DecidedEdges(fn, remarks != nullptr);
  if (shortcuts.empty()) return {};
  // A slot cannot hold an unfinished value.
  for (ValueId value : fn.values()) {
    if (!IsStorable(module, fn.TypeOf(value))) return {};
  }
  if (std::ranges::any_of(shortcuts,
                          [](const Shortcut& shortcut) { return shortcut.way.has_value(); }))
    RemoveUnreachableBlocks(fn);
  FunctionAnalyses analyses(fn);
  std::erase_if(shortcuts, [&](const Shortcut& shortcut) {
    if (!analyses.flow().IsReachable(shortcut.from.index)) return true;
    const BlockId target = fn.Edges(shortcut.from)[shortcut.slot].target;
    if (const Loops& loops = analyses.loops(); loops.IsHeader(target.index)) {
      // To go on inside the loop would give it a second way in.
      const Inst& test = fn.Terminator(target);
      return !shortcut.way || test.op != Opcode::kMatch ||
             loops.Depth(test.edges[*shortcut.way].target.index) >= loops.Depth(target.index);
    }
    if (!shortcut.way)
      SayLimit(remarks, fn.Terminator(target).location,
               "this test is known on some ways here, but its block has more than ", kMaxInsts,
               " instructions, ", kMaxParams, " parameters or ", kMaxEdges, " edges");
    return !shortcut.way;
  });
  return shortcuts;
}

void Thread(Module& module, Function& fn, const std::vector<Shortcut>& shortcuts) {
  IdMap<BlockId, bool> chosen(fn.num_blocks());
  for (const Shortcut& shortcut : shortcuts)
    chosen[fn.Edges(shortcut.from)[shortcut.slot].target] = true;
  Demote(module, fn, chosen);
  // No chosen block uses a value of another any more, so one cloner serves for all.
  Cloner cloner(fn, fn);
  std::map<std::pair<BlockId, size_t>, BlockId> copies;
  for (const auto& [from, slot, way] : shortcuts) {
    const BlockId target = fn.Edges(from)[slot].target;
    BlockId& copy = copies[{target, *way}];
    if (!copy.valid()) copy = CopyTaking(fn, cloner, target, *way);
    fn.Terminator(from).edges[slot].target = copy;
  }
  RemoveUnreachableBlocks(fn);
}

absl::StatusOr<ThreadJumpsStats> RunWithRemarks(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, ThreadJumpsPass()));
  std::vector<std::vector<Shortcut>> shortcuts(module.num_functions());
  ForEachFunction(module, remarks, [&](FuncId id, Remarks* own) {
    shortcuts[id.index] = FindShortcuts(module, module[id], own);
  });
  // On one thread, since slots may need new types.
  ThreadJumpsStats stats;
  for (FuncId id : IdRange<FuncId>(shortcuts.size())) {
    if (!shortcuts[id.index].empty()) Thread(module, module[id], shortcuts[id.index]);
    stats.edges_threaded += std::ssize(shortcuts[id.index]);
  }
  return stats;
}

}  // namespace

absl::StatusOr<ThreadJumpsStats> ThreadJumps(Module& module) {
  return RunWithRemarks(module, nullptr);
}

Pass ThreadJumpsPass() {
  return DescribePass<ThreadJumpsStats>({.name = "thread-jumps",
                                         .summary = "leads edges past tests that they decide",
                                         .first_stage = Stage::kClosed,
                                         .last_stage = Stage::kClosed},
                                        RunWithRemarks,
                                        {{"edges_threaded", &ThreadJumpsStats::edges_threaded}});
}

}  // namespace reclaim
