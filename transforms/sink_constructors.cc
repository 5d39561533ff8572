#include "reclaim/transforms/sink_constructors.h"

#include <algorithm>

#include "reclaim/analysis/function_analyses.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/parallel.h"
#include "reclaim/ir/sites.h"

namespace reclaim {
namespace {

// Each use may get a copy of the constructor, and costs a walk up the dominator tree.
constexpr size_t kMaxUses = 16, kMaxDistance = 64;
constexpr Opcode kMakers[] = {Opcode::kConstruct, Opcode::kBox, Opcode::kClosure};

class Sinker {
 public:
  Sinker(const Module& module, Function& function, Remarks* remarks)
      : module_(module),
        fn_(function),
        remarks_(remarks),
        analyses_(function),
        users_(function.num_values()),
        arrivals_(function.num_blocks()) {}

  int64_t Run() && {
    std::vector<InstId> makers;
    for (uint32_t node : analyses_.dominance().preorder()) {
      for (InstId id : fn_[BlockId(node)].insts) {
        NoteUses(id);
        if (std::ranges::count(kMakers, fn_[id].op) > 0 && fn_[id].flags == 0 &&
            MakesObject(module_, fn_, fn_[id]))
          makers.push_back(id);
      }
    }
    int64_t sunk = 0;
    // An object goes first, and its parts follow.
    for (size_t i = makers.size(); i-- > 0;) sunk += Sink(makers[i]) ? 1 : 0;
    if (sunk == 0) return 0;
    RemoveInstructions(fn_, [](const Inst& inst) { return !inst.block.valid(); });
    for (BlockId block : fn_.blocks()) {
      std::vector<InstId>& insts = fn_[block].insts;
      std::reverse(insts.end() - arrivals_[block], insts.end());
      std::rotate(insts.begin(), insts.end() - arrivals_[block], insts.end());
    }
    return sunk;
  }

 private:
  void NoteUses(InstId id) {
    ForEachUse(fn_[id], [&](ValueId use) { users_[use].push_back(id); });
  }

  // The last block on the way from `home` to `use` that no join precedes, or kNoNode if it is far.
  uint32_t Anchor(uint32_t home, uint32_t use) {
    uint32_t anchor = use;
    for (size_t steps = 0; use != home; ++steps) {
      if (steps == kMaxDistance) return kNoNode;
      const bool is_join = analyses_.flow().predecessors()[use].size() > 1;
      use = analyses_.dominance().ImmediateDominator(use);
      if (is_join) anchor = use;
    }
    return anchor;
  }

  bool Sink(InstId id) {
    const ValueId object = fn_[id].result();
    std::vector<InstId>& users = users_[object];
    std::erase_if(users, [&](InstId user) { return !fn_[user].block.valid(); });
    std::vector<std::pair<uint32_t, InstId>> anchored;
    bool is_at_limit = users.size() > kMaxUses;
    for (InstId user : users) {
      const uint32_t anchor =
          anchored.emplace_back(Anchor(fn_[id].block.index, fn_[user].block.index), user).first;
      if (anchor == fn_[id].block.index) return false;
      is_at_limit |= anchor == kNoNode;
    }
    if (is_at_limit)
      SayLimit(remarks_, fn_[id].location, "this has more than ", kMaxUses,
               " uses, or one more than ", kMaxDistance,
               " blocks away, so it is made before its branches");
    if (users.empty() || is_at_limit) return false;
    std::ranges::sort(anchored, {}, [&](const auto& use) {
      return std::pair(analyses_.dominance().PreorderNumber(use.first), use.second);
    });
    ValueId copy;
    for (const auto& [anchor, user] : anchored) {
      if (!copy.valid() || !analyses_.dominance().Dominates(fn_.BlockOf(copy).index, anchor)) {
        Inst maker = fn_[id];
        maker.results = {copy = fn_.AddValue(fn_[object])};
        NoteUses(fn_.Append(BlockId(anchor), std::move(maker)));
        ++arrivals_[BlockId(anchor)];
      }
      ForEachUse(fn_[user], [&](ValueId& use) { use = use == object ? copy : use; });
    }
    fn_[id].block = {};
    return true;
  }

  const Module& module_;
  Function& fn_;
  Remarks* remarks_;
  FunctionAnalyses analyses_;
  IdMap<ValueId, std::vector<InstId>> users_;
  // How many instructions at the end of each block belong at its start.
  IdMap<BlockId, uint32_t> arrivals_;
};

absl::StatusOr<SinkConstructorsStats> RunWithRemarks(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, SinkConstructorsPass()));
  SinkConstructorsStats stats;
  ForEachFunction(module, remarks, [&](FuncId id, Remarks* own) {
    Function& fn = module[id];
    if (fn.num_blocks() == 1 || !HasAny(fn, kMakers)) return;
    RemoveUnreachableBlocks(fn);
    Tally(stats.objects_sunk, Sinker(module, fn, own).Run());
  });
  return stats;
}

}  // namespace

absl::StatusOr<SinkConstructorsStats> SinkConstructors(Module& module) {
  return RunWithRemarks(module, nullptr);
}

Pass SinkConstructorsPass() {
  return DescribePass<SinkConstructorsStats>(
      {.name = "sink-constructors",
       .summary = "makes objects only in the branches that need them",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      RunWithRemarks, {{"objects_sunk", &SinkConstructorsStats::objects_sunk}});
}

}  // namespace reclaim
