#include "reclaim/transforms/sink_updates.h"

#include <map>

#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/analysis/internal/places.h"
#include "reclaim/analysis/internal/updates.h"
#include "reclaim/analysis/internal/uses.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"

namespace reclaim {
namespace {

// Each update would otherwise search the rest of its function, and be copied into all of it.
constexpr int kMaxSteps = 256;

class Sinker {
 public:
  Sinker(Module& module, Function& function, const Effects& effects,
         const IdMap<InstId, ValueList>& written, Remarks* remarks)
      : module_(module),
        fn_(function),
        effects_(effects),
        written_(written),
        remarks_(remarks),
        position_(PositionsInBlocks(function)),
        ways_in_(function.num_blocks()),
        outermost_(function.num_values()),
        is_sunk_(function.num_insts()),
        slot_of_(function.num_values()) {}

  int64_t Run() && {
    std::vector<InstId> updates;
    const std::vector<uint32_t> order = DepthFirstSearch(SuccessorGraph(fn_), 0).preorder;
    for (uint32_t node : order) {
      for (const Edge& edge : fn_.Edges(BlockId(node))) ++ways_in_[edge.target];
      for (InstId id : fn_[BlockId(node)].insts) {
        const Inst& inst = fn_[id];
        if (IsTerminator(inst.op)) continue;
        if (const ValueId whole = WholeRead(module_, inst); whole.valid())
          outermost_[inst.result()] = Outermost(whole);
        if (!written_[id].empty() && (effects_.Of(fn_, inst) & ~(kTraps | kDiverges)) == 0)
          updates.push_back(id);
      }
    }
    int64_t sunk = 0;
    // A later update must be out of the way first.
    for (size_t i = updates.size(); i-- > 0;) sunk += Sink(updates[i]) ? 1 : 0;
    if (sunk > 0) Rewrite();
    return sunk;
  }

 private:
  // As far as the update could go in one block, of a tree of blocks that have one way in.
  struct Stretch {
    InstId first;
    size_t parent = 0;
    InstId after_last_read;
    bool goes_on = false;
    std::map<size_t, size_t> child_at;
  };

  ValueId Outermost(ValueId value) const {
    return outermost_[value].valid() ? outermost_[value] : value;
  }
  InstId Next(InstId id) const { return fn_[fn_[id].block].insts[position_[id] + 1]; }

  // Whether `inst` would keep alive something that `update` may change.
  bool ReadsOld(const Inst& inst, InstId update) const {
    const ValueId whole = WholeRead(module_, inst);
    return std::ranges::any_of(written_[update], [&](ValueId old) {
      const bool goes_deep =
          IsCall(fn_[update].op) && !module_[fn_[update].function()].is_foreign();
      if (whole.valid() && inst.op != Opcode::kField)
        return whole == old || (goes_deep && Outermost(whole) == Outermost(old));
      return IsCall(inst.op) && std::ranges::count(inst.operands, old) > 0;
    });
  }

  bool MayPass(InstId update, InstId id) const {
    const Inst& inst = fn_[id];
    if (before_.contains(id) || (!IsTerminator(inst.op) && !written_[id].empty())) return false;
    // A foreign update that is called pure may still complain of an index.
    const EffectSet barred =
        effects_.Of(fn_, fn_[update]) == kNoEffect ? kDoesIo | kUnwinds : kAllEffects;
    if ((effects_.Of(fn_, inst) & barred) != 0) return false;
    return std::ranges::none_of(inst.operands,
                                [&](ValueId use) { return fn_[use].inst == update; });
  }

  bool Sink(InstId update) {
    std::vector<Stretch> tree = {{Next(update)}};
    int steps = 0;
    for (size_t i = 0; i < tree.size(); ++i) {
      InstId id = tree[i].first;
      for (; ++steps < kMaxSteps && !IsTerminator(fn_[id].op) &&
             (is_sunk_[id] || MayPass(update, id));
           id = Next(id)) {
        if (!is_sunk_[id] && ReadsOld(fn_[id], update)) tree[i].after_last_read = Next(id);
      }
      if (!IsTerminator(fn_[id].op) || (steps += std::ssize(fn_[id].edges)) >= kMaxSteps ||
          !MayPass(update, id))
        continue;
      for (size_t slot = 0; slot < fn_[id].edges.size(); ++slot) {
        const Edge& edge = fn_[id].edges[slot];
        if (ways_in_[edge.target] != 1 || !edge.args.empty() || on_edge_.contains({id, slot}))
          continue;
        tree[i].child_at[slot] = tree.size();
        tree.push_back({fn_[edge.target].insts[0], i});
      }
    }
    const auto is_needed = [&](size_t i) {
      return tree[i].goes_on || tree[i].after_last_read.valid();
    };
    for (size_t i = tree.size(); --i > 0;) tree[tree[i].parent].goes_on |= is_needed(i);
    if (!is_needed(0)) return false;
    if (steps >= kMaxSteps)
      SayLimit(remarks_, fn_[update].location, "this update moves down by at most ", kMaxSteps,
               " instructions");
    for (size_t i = 0; i < tree.size(); ++i) {
      if (!tree[i].goes_on) {
        if (tree[i].after_last_read.valid()) before_[tree[i].after_last_read].push_back(update);
        continue;
      }
      const InstId test = fn_[fn_[tree[i].first].block].insts.back();
      for (size_t slot = 0; slot < fn_[test].edges.size(); ++slot) {
        const auto child = tree[i].child_at.find(slot);
        if (child == tree[i].child_at.end() || !is_needed(child->second))
          on_edge_[{test, slot}].push_back(update);
      }
    }
    return is_sunk_[update] = true;
  }

  void Rewrite() {
    for (auto& [edge, updates] : on_edge_)
      before_[fn_[SplitEdge(fn_, fn_[edge.first].block, edge.second)].insts[0]] =
          std::move(updates);
    Builder build(module_, fn_);
    // Each slot must be there before its first use is met.
    for (const auto& [id, updates] : before_) {
      for (InstId update : updates) {
        for (ValueId result : fn_[update].results) {
          if (!slot_of_[result].valid())
            slot_of_[result] = fn_.AddValue(
                {.type = module_.PointerTo(fn_.TypeOf(result)), .name = fn_[result].name});
        }
      }
    }
    for (BlockId block : fn_.blocks()) {
      for (InstId id : build.Reopen(block)) {
        if (const auto arrivals = before_.find(id); arrivals != before_.end()) {
          for (size_t i = arrivals->second.size(); i-- > 0;) Place(build, fn_[arrivals->second[i]]);
        }
        build.location = fn_[id].location;
        if (is_sunk_.covers(id) && is_sunk_[id]) {
          for (ValueId result : fn_[id].results)
            fn_.Append(
                block,
                {.op = Opcode::kSlot, .location = build.location, .results = {slot_of_[result]}});
        } else {
          LoadOperands(build, fn_[id]);
          build.Keep(id);
        }
      }
    }
  }

  void LoadOperands(Builder& build, Inst& inst) {
    ForEachUse(inst, [&](ValueId& use) {
      if (slot_of_.covers(use) && slot_of_[use].valid()) use = build.Load(slot_of_[use]);
    });
  }

  void Place(Builder& build, const Inst& update) {
    Inst copy = update;
    build.location = update.location;
    LoadOperands(build, copy);
    for (ValueId& result : copy.results) result = fn_.AddValue(fn_[result]);
    const ValueList results = copy.results;
    fn_.Append(build.block, std::move(copy));
    for (size_t i = 0; i < results.size(); ++i)
      build.Store(slot_of_[update.results[i]], results[i]);
  }

  Module& module_;
  Function& fn_;
  const Effects& effects_;
  const IdMap<InstId, ValueList>& written_;
  Remarks* remarks_;
  const IdMap<InstId, uint32_t> position_;
  IdMap<BlockId, uint32_t> ways_in_;
  IdMap<ValueId, ValueId> outermost_;
  IdMap<InstId, bool> is_sunk_;
  IdMap<ValueId, ValueId> slot_of_;
  // Where the updates arrive, the last first.
  std::map<InstId, std::vector<InstId>> before_;
  std::map<std::pair<InstId, size_t>, std::vector<InstId>> on_edge_;
};

}  // namespace

absl::StatusOr<SinkUpdatesStats> SinkUpdates(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, SinkUpdatesPass()));
  SinkUpdatesStats stats;
  if (!UpdatesAnything(module)) return stats;
  RemoveUnreachableCode(module);
  const Effects effects(module);
  const DestructorHolders holders(module);
  const Updates updates(module);
  for (FuncId id : module.functions()) {
    const IdMap<InstId, ValueList> written = updates.In(id);
    if (written.size() > 0 && !holders.OccurIn(module[id]))
      stats.updates_sunk += Sinker(module, module[id], effects, written, remarks).Run();
  }
  return stats;
}

Pass SinkUpdatesPass() {
  return DescribePass<SinkUpdatesStats>(
      {.name = "sink-updates",
       .summary = "moves an update below the reads of the old value, also into branches",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      SinkUpdates, {{"updates_sunk", &SinkUpdatesStats::updates_sunk}});
}

}  // namespace reclaim
