#include "reclaim/transforms/hoist_reads.h"

#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/internal/updates.h"
#include "reclaim/base/scoped_table.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"
#include "reclaim/ir/parallel.h"
#include "reclaim/ir/sites.h"

namespace reclaim {
namespace {

class Hoister {
 public:
  // `written` has, for each instruction, the operands that it or its callee may update.
  Hoister(Module& module, Function& function, const Effects& effects,
          const IdMap<InstId, ValueList>& written, Remarks* remarks)
      : module_(module),
        fn_(function),
        effects_(effects),
        written_(written),
        remarks_(remarks),
        analyses_(function),
        writes_(analyses_.dominance(), function.num_values()),
        way_in_(function.num_values()),
        position_(function.num_insts()),
        moved_before_(function.num_insts()),
        is_moved_(function.num_insts()) {}

  int64_t Run() && {
    FindWaysIn();
    for (uint32_t node : analyses_.dominance().preorder()) {
      writes_.Enter(node);
      last_effect_ = 0;
      uint32_t position = 0;
      for (InstId id : fn_[BlockId(node)].insts) {
        position_[id] = ++position;
        Visit(id, fn_[id]);
      }
    }
    if (hoisted_ == 0) return 0;
    Builder build(module_, fn_);
    for (BlockId block : fn_.blocks()) {
      for (InstId id : build.Reopen(block)) {
        for (InstId read : moved_before_[id]) build.Keep(read);
        if (!is_moved_[id]) build.Keep(id);
      }
    }
    return hoisted_;
  }

 private:
  // The first update of a value or of a part of it. For a part, the read that leads there.
  struct Write {
    InstId inst;
    InstId read;
  };

  // What comes from outside a loop is needed again in the next round anyway.
  bool IsNewEachTime(ValueId value, InstId write) {
    const uint32_t header = analyses_.loops().LoopOf(fn_[write].block.index);
    return header == kNoNode || analyses_.dominance().Dominates(header, fn_.BlockOf(value).index);
  }

  void Visit(InstId id, const Inst& inst) {
    if (inst.op == Opcode::kField) HoistField(id, inst);
    if (OnlyBorrows(inst)) HoistCall(id, inst);
    if ((effects_.Of(fn_, inst) & (kTraps | kDoesIo)) != 0) last_effect_ = position_[id];
    for (ValueId value : written_[id]) {
      GoOutwards(value, id, [&](ValueId whole, InstId read) {
        if (writes_[whole.index].inst.valid()) return false;
        writes_.Set(whole.index, {id, read});
        return true;
      });
    }
  }

  // Visits what `write` updates, and all that this was read from, until `visit` declines.
  void GoOutwards(ValueId value, InstId write,
                  absl::FunctionRef<bool(ValueId, InstId read)> visit) {
    for (InstId read; IsNewEachTime(value, write) && visit(value, read);
         value = fn_[read].operands[0]) {
      read = fn_[value].inst;
      if (!read.valid() || (fn_[read].op != Opcode::kField && fn_[read].op != Opcode::kIndex))
        return;
    }
  }

  void FindWaysIn() {
    for (uint32_t node : analyses_.dominance().preorder()) {
      for (InstId id : fn_[BlockId(node)].insts) {
        for (ValueId value : written_[id]) {
          GoOutwards(value, id, [&](ValueId whole, InstId read) {
            if (way_in_[whole].read.valid()) return false;
            way_in_[whole] = {id, read};
            return true;
          });
        }
      }
    }
  }

  void HoistField(InstId id, const Inst& field) {
    Write write = writes_[field.operands[0].index];
    // An update on only some of the ways here is passed by going up to the read that leads to it.
    if (const Write way = way_in_[field.operands[0]]; !write.read.valid() && way.read.valid()) {
      const Dominance& dominance = analyses_.dominance();
      if (dominance.StrictlyDominates(fn_[way.read].block.index, field.block.index) &&
          !dominance.Dominates(field.block.index, fn_[way.inst].block.index))
        write = {way.read, way.read};
    }
    // The earlier read shows which constructor it has.
    if (!write.read.valid() || fn_[write.read].ctor() != field.ctor()) return;
    Move(id, write.inst);
    ++hoisted_;
  }

  bool OnlyBorrows(const Inst& inst) const {
    return inst.op == Opcode::kCall && module_[inst.function()].is_foreign() &&
           effects_.Of(fn_, inst) == kNoEffect && !UpdatedOperand(module_, inst).valid();
  }

  void HoistCall(InstId id, const Inst& call) {
    InstId target;
    for (size_t i = 0; i < call.operands.size(); ++i) {
      const InstId write = writes_[call.operands[i].index].inst;
      if (write.valid() && fn_[write].block == call.block && position_[write] > last_effect_ &&
          !ConsumesOperand(module_, fn_, call, i) &&
          (!target.valid() || position_[write] < position_[target]))
        target = write;
    }
    if (!target.valid()) return;
    const std::vector<InstId> needed = WithOperands(id, target);
    for (InstId inst : needed) Move(inst, target);
    hoisted_ += needed.empty() ? 0 : 1;
  }

  // The read, after those of its dependencies that stand below `target`; or nothing if one cannot
  // move.
  std::vector<InstId> WithOperands(InstId read, InstId target) {
    // Each read would otherwise search the whole block.
    constexpr size_t kMaxMoved = 16;
    std::vector<InstId> needed = {read};
    for (size_t next = 0; next < needed.size(); ++next) {
      for (ValueId operand : fn_[needed[next]].operands) {
        const InstId id = fn_[operand].inst;
        if (!id.valid() || fn_[id].block != fn_[target].block || std::ranges::count(needed, id) > 0)
          continue;
        if (is_moved_[id] ? position_[id] <= position_[target] : position_[id] < position_[target])
          continue;
        const bool is_light = IsCall(fn_[id].op)
                                  ? OnlyBorrows(fn_[id])
                                  : effects_.Of(fn_, fn_[id]) == kNoEffect &&
                                        !MakesObject(module_, fn_, fn_[id]) && written_[id].empty();
        if (!is_light || is_moved_[id]) return {};
        if (needed.size() == kMaxMoved) {
          SayLimit(remarks_, fn_[read].location, "this read depends on more than ", kMaxMoved,
                   " instructions, so it stays below the update");
          return {};
        }
        needed.push_back(id);
      }
    }
    std::ranges::sort(needed, {}, [&](InstId id) { return position_[id]; });
    return needed;
  }

  // A moved instruction has the position of its target, and comes just before it.
  void Move(InstId id, InstId target) {
    moved_before_[target].push_back(id);
    is_moved_[id] = true;
    position_[id] = fn_[id].block == fn_[target].block ? position_[target] : 0;
  }

  Module& module_;
  Function& fn_;
  const Effects& effects_;
  const IdMap<InstId, ValueList>& written_;
  Remarks* remarks_;
  FunctionAnalyses analyses_;
  ScopedTable<Write> writes_;
  // Some update of a part of each record, wherever it is.
  IdMap<ValueId, Write> way_in_;
  // In its block, from 1.
  IdMap<InstId, uint32_t> position_;
  IdMap<InstId, std::vector<InstId>> moved_before_;
  IdMap<InstId, bool> is_moved_;
  uint32_t last_effect_ = 0;
  int64_t hoisted_ = 0;
};

}  // namespace

absl::StatusOr<HoistReadsStats> HoistReads(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, HoistReadsPass()));
  HoistReadsStats stats;
  if (!UpdatesAnything(module)) return stats;
  RemoveUnreachableCode(module);
  const Effects effects(module);
  const Updates updates(module);
  ForEachFunction(module, remarks, [&](FuncId id, Remarks* own) {
    const IdMap<InstId, ValueList> written = updates.In(id);
    if (written.size() > 0)
      Tally(stats.reads_hoisted, Hoister(module, module[id], effects, written, own).Run());
  });
  return stats;
}

Pass HoistReadsPass() {
  return DescribePass<HoistReadsStats>(
      {.name = "hoist-reads",
       .summary = "moves reads of an old array, or of its record, above its update",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      HoistReads, {{"reads_hoisted", &HoistReadsStats::reads_hoisted}});
}

}  // namespace reclaim
