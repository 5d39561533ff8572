#include "reclaim/transforms/hoist_closures.h"

#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/nesting.h"
#include "reclaim/analysis/scopes.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"

namespace reclaim {
namespace {

class Hoister {
 public:
  Hoister(Module& module, FuncId id, const Scopes& scopes, const Nesting& nesting)
      : module_(module),
        id_(id),
        fn_(module[id]),
        scopes_(scopes),
        nesting_(nesting),
        analyses_(fn_),
        loops_(analyses_.loops()),
        end_of_round_(fn_.num_blocks(), kNoNode),
        outermost_(fn_.num_blocks()) {}

  int64_t Run() && {
    if (loops_.empty() || !ReadLoops()) return 0;
    IdMap<BlockId, std::vector<InstId>> defines(fn_.num_blocks()), closures(fn_.num_blocks());
    IdMap<InstId, bool> is_moved(fn_.num_insts());
    int64_t hoisted = 0;
    for (uint32_t node : analyses_.dominance().preorder()) {
      for (InstId id : fn_[BlockId(node)].insts) {
        const BlockId place = PlaceFor(fn_[id]);
        if (!place.valid()) continue;
        is_moved[id] = true;
        hoisted += fn_[id].op == Opcode::kClosure ? 1 : 0;
        (fn_[id].op == Opcode::kClosure ? closures : defines)[place].push_back(id);
      }
    }
    if (hoisted == 0) return 0;
    Builder build(module_, fn_);
    for (BlockId block : fn_.blocks()) {
      for (InstId id : build.Reopen(block)) {
        if (IsTerminator(fn_[id].op)) {
          for (InstId moved : defines[block]) build.Keep(moved);
          for (InstId moved : closures[block]) build.Keep(moved);
        }
        if (!is_moved[id]) build.Keep(id);
      }
    }
    return hoisted;
  }

 private:
  uint32_t Before(uint32_t header) { return analyses_.dominance().ImmediateDominator(header); }
  bool IsInEveryRound(uint32_t node) {
    return analyses_.dominance().Dominates(node, end_of_round_[loops_.LoopOf(node)]);
  }

  // False if one is irreducible.
  bool ReadLoops() {
    const ControlFlow& flow = analyses_.flow();
    // The entry, which is in no loop, stands for the function.
    std::vector<uint32_t> parents(flow.size(), kNoNode);
    for (uint32_t node : flow.reverse_postorder()) {
      if (node != flow.entry())
        parents[node] = loops_.Enclosing(node) == kNoNode ? flow.entry() : loops_.Enclosing(node);
      if (!loops_.IsHeader(node)) continue;
      if (loops_.IsIrreducible(node)) return false;
      uint32_t& end = end_of_round_[node];
      for (uint32_t from : flow.predecessors()[node]) {
        if (flow.IsBackEdge(from, node))
          end = end == kNoNode ? from : analyses_.dominance().CommonDominator(end, from);
      }
      const uint32_t outer = loops_.Enclosing(node);
      const bool is_entered_directly = loops_.LoopOf(Before(node)) == outer;
      outermost_[node] = loops_.Depth(node) + (is_entered_directly ? 0 : 1);
      if (is_entered_directly && outer != kNoNode && IsInEveryRound(Before(node)))
        outermost_[node] = outermost_[outer];
    }
    forest_ = Ancestors(std::move(parents), flow.reverse_postorder());
    return true;
  }

  // A `define` costs nothing, and goes as far as it can, so that it stays above all that names it.
  BlockId PlaceFor(const Inst& inst) {
    const uint32_t loop = loops_.LoopOf(inst.block.index);
    const bool is_closure = inst.op == Opcode::kClosure && inst.operands.empty();
    if (loop == kNoNode || (!is_closure && inst.op != Opcode::kDefine)) return {};
    const uint32_t binder = nesting_.Parent(scopes_.nodes()(inst.function(), Function::kEntry));
    // Without captures, a closure is a constant.
    if (is_closure && (binder == nesting_.root() || !IsInEveryRound(inst.block.index))) return {};
    uint32_t depth = is_closure ? outermost_[loop] : 1;
    if (binder != nesting_.root()) {
      const auto [function, block] = scopes_.nodes().Locate(binder);
      if (function == id_)
        depth = std::max(depth, loops_.Depth(forest_.Common(loop, block.index)) + 1);
    }
    return depth > loops_.Depth(loop) ? BlockId() : BlockId(Before(forest_.AtDepth(loop, depth)));
  }

  Module& module_;
  const FuncId id_;
  Function& fn_;
  const Scopes& scopes_;
  const Nesting& nesting_;
  FunctionAnalyses analyses_;
  const Loops& loops_;
  // Each block below the header of its loop.
  Ancestors forest_;
  // For each header: the last block that every round passes, and the depth of the outermost loop
  // that a closure from there may leave.
  std::vector<uint32_t> end_of_round_, outermost_;
};

}  // namespace

absl::StatusOr<HoistClosuresStats> HoistClosures(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, HoistClosuresPass()));
  HoistClosuresStats stats;
  for (OpaqueId id : module.opaques()) {
    if (module[id].destructor.valid()) return stats;
  }
  const auto may_gain = [&](FuncId id) { return !FunctionAnalyses(module[id]).loops().empty(); };
  if (FunctionsWith(module, Opcode::kDefine).empty() ||
      std::ranges::none_of(FunctionsWith(module, Opcode::kClosure), may_gain))
    return stats;
  RemoveUnreachableCode(module);
  const Scopes scopes(module);
  const Nesting nesting = scopes.ComputeNesting();
  // The tree does not know what a function uses if nothing refers to it.
  IdMap<FuncId, bool> is_pinned(module.num_functions());
  for (size_t index = module.num_functions(); index-- > 0;) {
    const FuncId id(index), parent = module[id].parent;
    is_pinned[id] |= !scopes.IsReferenced(id);
    if (parent.valid()) is_pinned[parent] |= is_pinned[id];
  }
  for (FuncId id : FunctionsWith(module, Opcode::kClosure)) {
    if (!is_pinned[id]) stats.closures_hoisted += Hoister(module, id, scopes, nesting).Run();
  }
  return stats;
}

Pass HoistClosuresPass() {
  return DescribePass<HoistClosuresStats>(
      {.name = "hoist-closures",
       .summary = "makes closures outside the loops that do not change them",
       .first_stage = Stage::kOpen,
       .last_stage = Stage::kOpen},
      HoistClosures, {{"closures_hoisted", &HoistClosuresStats::closures_hoisted}});
}

}  // namespace reclaim
