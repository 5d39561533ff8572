#include "reclaim/transforms/reuse_blocks.h"

#include <algorithm>
#include <vector>

#include "reclaim/analysis/bounds.h"
#include "reclaim/analysis/interference.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"

namespace reclaim {
namespace {

bool MayAllocate(const Inst& inst) {
  using enum Opcode;
  constexpr Opcode kAllocating[] = {kConcat, kSubstring, kToString, kAlloc,      kBox,    kGlobal,
                                    kCall,   kApply,     kBlank,    kMakeUnique, kResize, kAppend};
  return std::ranges::count(kAllocating, inst.op) > 0 ||
         ((inst.op == kConstruct || inst.op == kClosure) && !inst.operands.empty());
}

class Reuser {
 public:
  Reuser(Module& module, Function& function, Remarks* remarks)
      : module_(module),
        fn_(function),
        remarks_(remarks),
        analyses_(function),
        order_(function, analyses_),
        uses_(module, function, analyses_) {
    for (uint32_t node : analyses_.dominance().preorder()) {
      for (InstId id : fn_[BlockId(node)].insts) {
        const Inst& inst = fn_[id];
        if (inst.op == Opcode::kBlank && inst.flags == 0 &&
            !module_.IsReference(module_[fn_.TypeOf(inst.result())].element))
          blanks_.push_back(id);
      }
    }
  }

  // Greedy colouring: each array takes the block of one of the last few that is free.
  int64_t MergeBlocks() && {
    // All pairs would be N².
    constexpr size_t kMaxCandidates = 8;
    const Bounds bounds(module_, fn_, analyses_);
    const Interference interference(fn_, order_, uses_);
    IdMap<ValueId, bool> taken(fn_.num_values());
    Substitution same;
    for (size_t i = 0; i < blanks_.size(); ++i) {
      const Inst& blank = fn_[blanks_[i]];
      for (size_t k = i; k-- > i - std::min(i, kMaxCandidates);) {
        const Inst& earlier = fn_[blanks_[k]];
        const ValueId old = earlier.result();
        bool fits = !taken[old] && fn_.TypeOf(old) == fn_.TypeOf(blank.result()) &&
                    order_.Precedes(blanks_[k], blanks_[i]) &&
                    !interference.Interfere(old, blank.result());
        for (size_t axis = 0; fits && axis < blank.operands.size(); ++axis) {
          fits = bounds.AreEqual(bounds.Of(blank.operands[axis]), bounds.Of(earlier.operands[axis]),
                                 bounds.Before(blanks_[i]));
        }
        const auto region = fits && IsNeverTakenOver(old, {})
                                ? order_.Between(blanks_[k], blanks_[i])
                                : std::nullopt;
        if (!region || std::ranges::any_of(*region, [&](InstId id) {
              return id != blanks_[k] && AllocatesAfterDeath(id, old);
            }))
          continue;
        taken[old] = true;
        same.Set(blank.result(), old);
        Report(blank, "it takes over the block of this array", old);
        break;
      }
      if (i > kMaxCandidates && same(blank.result()) == blank.result() &&
          !taken[fn_[blanks_[i - kMaxCandidates - 1]].result()])
        SayLimit(remarks_, blank.location, "only the last ", kMaxCandidates,
                 " arrays are tried for a block that this could take over");
    }
    order_.RemarkOnLimits(blanks_.size() > 1 ? remarks_ : nullptr);
    const size_t merged = RemoveInstructions(fn_, [&](const Inst& inst) {
      return inst.op == Opcode::kBlank && same(inst.result()) != inst.result();
    });
    same.Apply(fn_);
    return static_cast<int64_t>(merged);
  }

  int64_t RecycleInLoops() && {
    const Loops& loops = analyses_.loops();
    std::vector<Arc> nesting;
    for (uint32_t node : analyses_.dominance().preorder()) {
      if (loops.Enclosing(node) != kNoNode) nesting.push_back({loops.Enclosing(node), node});
    }
    members_ = Digraph(fn_.num_blocks(), nesting);
    std::vector<std::pair<InstId, ValueId>> plans;
    IdMap<BlockId, bool> planned(fn_.num_blocks());
    for (InstId id : blanks_) {
      const BlockId header(loops.LoopOf(fn_[id].block.index));
      if (!header.valid() || planned[header] || !order_.InSameLoop(header, fn_[id].block) ||
          !order_.Spend(fn_[header].params.size()))
        continue;
      ValueList candidates = fn_[header].params;
      candidates.push_back(fn_[id].result());
      const auto* spare = std::ranges::find_if(
          candidates, [&](ValueId candidate) { return CanBeSpare(candidate, id, header); });
      if (spare == candidates.end()) continue;
      plans.emplace_back(id, *spare);
      planned[header] = true;
    }
    for (const auto& [blank, dying] : plans) Recycle(fn_[blank], dying);
    order_.RemarkOnLimits(blanks_.empty() ? nullptr : remarks_);
    return std::ssize(plans);
  }

 private:
  void Report(const Inst& blank, const char* how, ValueId old) {
    Say(remarks_, Remark::Topic::kReusesBlock, blank.location, {{fn_.LocationOf(old), how}});
  }

  // Within `loop`, if one is given.
  bool IsNeverTakenOver(ValueId root, const std::vector<uint32_t>& loop) {
    if (!order_.Spend(uses_.Users(root).size())) return false;
    for (uint32_t index : uses_.Users(root)) {
      const Inst& user = fn_[InstId(index)];
      if (!loop.empty() && !std::ranges::binary_search(loop, user.block.index)) continue;
      for (size_t i = 0; i < user.operands.size(); ++i) {
        if (uses_.RootOf(user.operands[i]) == root && !IsTransientUse(module_, user, i))
          return false;
      }
      for (const Edge& edge : user.edges) {
        const bool leaves = !loop.empty() && !std::ranges::binary_search(loop, edge.target.index);
        for (size_t i = 0; i < edge.args.size() && !leaves; ++i) {
          if (uses_.RootOf(edge.args[i]) == root &&
              (uses_.RootOf(fn_[edge.target].params[i]) != root ||
               fn_[edge.target].params[i] == root))
            return false;
        }
      }
    }
    return true;
  }

  bool AllocatesAfterDeath(InstId id, ValueId array) const {
    const Inst& inst = fn_[id];
    const bool is_operand = std::ranges::any_of(
        inst.operands, [&](ValueId operand) { return uses_.RootOf(operand) == array; });
    return MayAllocate(inst) && !is_operand && !uses_.IsLiveAfter(array, id);
  }

  bool CanBeSpare(ValueId candidate, InstId blank, BlockId header) {
    if (fn_.TypeOf(candidate) != fn_.TypeOf(fn_[blank].result()) ||
        uses_.RootOf(candidate) != candidate)
      return false;
    for (uint32_t from : analyses_.flow().predecessors()[header.index]) {
      if (analyses_.flow().IsBackEdge(from, header.index) &&
          !analyses_.dominance().Dominates(fn_[blank].block.index, from))
        return false;
    }
    std::vector<uint32_t> loop = {header.index};
    for (size_t i = 0; i < loop.size(); ++i) {
      const std::vector<InstId>& insts = fn_[BlockId(loop[i])].insts;
      if (!order_.Spend(insts.size())) return false;
      for (InstId id : insts) {
        if (id != blank && MayAllocate(fn_[id]) &&
            (!order_.Precedes(blank, id) || AllocatesAfterDeath(id, candidate)))
          return false;
      }
      loop.insert(loop.end(), members_[loop[i]].begin(), members_[loop[i]].end());
    }
    std::ranges::sort(loop);
    // Keeping an array that is dead before the allocation would hold two blocks where one did.
    return (candidate == fn_[blank].result() || uses_.IsLiveAfter(candidate, blank)) &&
           IsNeverTakenOver(candidate, loop);
  }

  void Recycle(Inst& blank, ValueId dying) {
    const BlockId header(analyses_.loops().LoopOf(blank.block.index));
    const TypeId type = fn_.TypeOf(dying);
    blank.flags = kReusing;
    blank.operands.push_back(fn_.AddParam(header, type, module_.Intern("spare")));
    Builder build(module_, fn_);
    for (uint32_t from : analyses_.flow().predecessors()[header.index]) {
      ValueId spare = dying;
      if (!analyses_.flow().IsBackEdge(from, header.index)) {
        std::vector<InstId>& insts = fn_[build.block = BlockId(from)].insts;
        spare = build.Undef(type);
        std::swap(insts.back(), insts[insts.size() - 2]);
      }
      for (Edge& edge : fn_.Terminator(BlockId(from)).edges) {
        if (edge.target == header && edge.args.size() < fn_[header].params.size())
          edge.args.push_back(spare);
      }
    }
    Report(blank, "after the first rounds, it takes the block that this array had", dying);
  }

  Module& module_;
  Function& fn_;
  Remarks* remarks_;
  FunctionAnalyses analyses_;
  CodeOrder order_;
  const LastUse uses_;
  std::vector<InstId> blanks_;
  // From each loop header to the blocks and loops directly inside.
  Digraph members_;
};

}  // namespace

absl::StatusOr<ReuseBlocksStats> ReuseBlocks(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, ReuseBlocksPass()));
  ReuseBlocksStats stats;
  for (FuncId id : FunctionsWith(module, Opcode::kBlank)) {
    RemoveUnreachableBlocks(module[id]);
    stats.blocks_merged += Reuser(module, module[id], remarks).MergeBlocks();
    stats.loops_recycling += Reuser(module, module[id], remarks).RecycleInLoops();
  }
  return stats;
}

Pass ReuseBlocksPass() {
  return DescribePass<ReuseBlocksStats>({.name = "reuse-blocks",
                                         .summary = "lets arrays take over dead blocks",
                                         .first_stage = Stage::kBuffered,
                                         .last_stage = Stage::kBuffered},
                                        ReuseBlocks,
                                        {{"blocks_merged", &ReuseBlocksStats::blocks_merged},
                                         {"loops_recycling", &ReuseBlocksStats::loops_recycling}});
}

}  // namespace reclaim
