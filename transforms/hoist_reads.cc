#include "reclaim/transforms/hoist_reads.h"

#include <map>

#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/analysis/internal/places.h"
#include "reclaim/analysis/internal/updates.h"
#include "reclaim/base/scoped_table.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"
#include "reclaim/ir/parallel.h"
#include "reclaim/ir/sites.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

// Does `read` here if its indices are in range, and gives whether they are.
ValueId ReadEarly(Builder& build, const Inst& read) {
  Function& fn = build.function();
  const ValueId array = read.operands[0], result = read.result();
  ValueId fits;
  const auto need = [&](Opcode order, ValueId low, ValueId high) {
    const ValueId holds = build.Binary(order, low, high);
    fits = fits.valid() ? build.Binary(Opcode::kAnd, fits, holds) : holds;
  };
  for (uint32_t axis = 0, next = 1; next < read.operands.size(); ++axis, ++next) {
    need(Opcode::kLe, build.Int(0), read.operands[next]);
    const bool picks = AsSelection(read).Picks(axis);
    if (!picks) {
      need(Opcode::kLe, read.operands[next], read.operands[next + 1]);
      ++next;
    }
    need(picks ? Opcode::kLt : Opcode::kLe, read.operands[next], build.Dim(array, axis));
  }
  const BlockId inside = fn.AddBlock(), outside = fn.AddBlock(), join = fn.AddBlock();
  build.Branch(fits, inside, outside);
  build.block = inside;
  const ValueId part =
      build
          .Add({.op = read.op, .flags = kInBounds, .bits = read.bits, .operands = read.operands},
               {fn.TypeOf(result)})
          .result();
  build.Jump(join, {read.op == Opcode::kSlice ? build.Copy(part) : part});
  build.block = outside;
  build.Jump(join, {build.Undef(fn.TypeOf(result))});
  fn[build.block = join].params = {result};
  fn[result] = {.type = fn.TypeOf(result), .name = fn[result].name, .block = join};
  return fits;
}

class Hoister {
 public:
  // `written` has, for each instruction, the operands that it or its callee may update.
  Hoister(Module& module, Function& function, const Effects& effects,
          const DestructorHolders& holders, const IdMap<InstId, ValueList>& written,
          Remarks* remarks)
      : module_(module),
        fn_(function),
        effects_(effects),
        holders_(holders),
        written_(written),
        remarks_(remarks),
        analyses_(function),
        writes_(analyses_.dominance(), function.num_values()),
        way_in_(function.num_values()),
        position_(function.num_insts()),
        moved_before_(function.num_insts()),
        is_moved_(function.num_insts()),
        viewed_(function.num_values()),
        outlives_(function.num_values()) {}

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
    std::erase_if(late_uses_, [&](const LateUse& late) { return outlives_[late.array]; });
    hoisted_ += std::ssize(late_uses_);
    if (hoisted_ > 0) Rewrite();
    return hoisted_;
  }

 private:
  // The first update of a value or of a part of it. For a part, the read that leads there.
  struct Write {
    InstId inst;
    InstId read;
  };

  // An element or a view of `array` is read after `write`, or an earlier view is used there.
  struct LateUse {
    ValueId array;
    InstId write, user;
    ValueId view;
  };

  // What comes from outside a loop is needed again in the next round anyway.
  bool IsNewEachTime(ValueId value, InstId write) {
    const uint32_t header = analyses_.loops().LoopOf(fn_[write].block.index);
    return header == kNoNode || analyses_.dominance().Dominates(header, fn_.BlockOf(value).index);
  }

  void Visit(InstId id, const Inst& inst) {
    if (inst.op == Opcode::kField) HoistField(id, inst);
    if (OnlyBorrows(inst)) HoistCall(id, inst);
    if (!HoistSelection(id, inst)) NoteLateUses(id, inst);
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
    for (InstId read; value.valid() && IsNewEachTime(value, write) && visit(value, read);
         value = WholeOf(module_, fn_, value))
      read = fn_[value].inst;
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

  // The update of this very array that comes first on the way here, if it can be spared a copy.
  InstId WriteOf(ValueId array) const {
    const Write& write = writes_[array.index];
    return write.read.valid() || holders_.Has(fn_.TypeOf(array)) ? InstId() : write.inst;
  }

  // A view is copied, which pays only if the whole would be otherwise.
  bool IsCertain(InstId write) const { return HasTrait(fn_[write].op, kIsUpdate); }

  bool HoistSelection(InstId id, const Inst& read) {
    if (read.op != Opcode::kDim && read.op != Opcode::kIndex && read.op != Opcode::kSlice)
      return false;
    const InstId write = WriteOf(read.operands[0]);
    if (!write.valid() || (read.op == Opcode::kSlice && !IsCertain(write))) return false;
    if (read.op == Opcode::kDim) {
      Move(id, write);
      ++hoisted_;
      return true;
    }
    if (fn_[write].block == read.block) {
      std::vector<InstId> needed = WithOperands(id, write);
      if (needed.empty()) return false;
      std::erase(needed, id);
      for (InstId inst : needed) Move(inst, write);
    } else if (!std::ranges::all_of(read.operands, [&](ValueId operand) {
                 // Any other index may be undefined where the read does not run.
                 return IsCertain(write) && std::ranges::count(fn_[write].operands, operand) > 0 &&
                        operand != fn_[write].operands.back();
               })) {
      return false;
    }
    late_uses_.push_back({read.operands[0], write, id});
    return true;
  }

  void NoteLateUses(InstId id, const Inst& inst) {
    ForEachUse(inst, [&](ValueId use) {
      if (!module_.Is(fn_.TypeOf(use), TypeKind::kArray)) return;
      outlives_[use] |= writes_[use.index].inst.valid();
      const auto [array, is_part] = viewed_[use];
      if (!array.valid() || !writes_[array.index].inst.valid()) return;
      const InstId write = WriteOf(array);
      if (is_part && write.valid() && IsCertain(write)) {
        late_uses_.push_back({array, write, id, use});
      } else {
        outlives_[array] = true;
      }
    });
    if (!IsView(inst.op)) return;
    const Viewed outer = viewed_[inst.operands[0]];
    const ValueId array = outer.array.valid() ? outer.array : inst.operands[0];
    if (!writes_[array.index].inst.valid())
      viewed_[inst.result()] = {array, outer.is_part || inst.op == Opcode::kSlice};
  }

  void Rewrite() {
    std::multimap<InstId, const LateUse*> before;
    IdMap<InstId, bool> is_early(fn_.num_insts());
    for (const LateUse& late : late_uses_) {
      before.emplace(late.write, &late);
      is_early[late.user] |= !late.view.valid();
    }
    Builder build(module_, fn_);
    IdMap<InstId, ValueId> fits(fn_.num_insts());
    for (uint32_t node : analyses_.dominance().preorder()) {
      for (InstId id : build.Reopen(BlockId(node))) {
        for (InstId read : moved_before_[id]) build.Keep(read);
        std::map<ValueId, ValueId> copies;
        for (auto [next, end] = before.equal_range(id); next != end; ++next) {
          const LateUse& late = *next->second;
          build.location = fn_[late.user].location;
          if (!late.view.valid()) {
            fits[late.user] = ReadEarly(build, fn_[late.user]);
            continue;
          }
          ValueId& copy = copies[late.view];
          if (!copy.valid()) copy = build.Copy(late.view);
          ForEachUse(fn_[late.user], [&](ValueId& use) { use = use == late.view ? copy : use; });
        }
        build.location = fn_[id].location;
        if (is_early[id] && !fn_[id].has(kInBounds)) build.Require(fits[id], "index out of bounds");
        if (!is_moved_[id] && !is_early[id]) build.Keep(id);
      }
    }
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
        // A selection may pass a check, on which anything but arithmetic can depend.
        const bool is_allowed = IsCall(fn_[read].op) ||
                                Info(fn_[id].op).family == Family::kScalar ||
                                fn_[id].op == Opcode::kDim;
        const bool is_light =
            is_allowed &&
            (IsCall(fn_[id].op) ? OnlyBorrows(fn_[id])
                                : effects_.Of(fn_, fn_[id]) == kNoEffect &&
                                      !MakesObject(module_, fn_, fn_[id]) && written_[id].empty());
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
  const DestructorHolders& holders_;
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
  struct Viewed {
    ValueId array;
    bool is_part = false;
  };
  // For the views that were taken before any update of their array.
  IdMap<ValueId, Viewed> viewed_;
  // The array is needed after its update, whatever is moved.
  IdMap<ValueId, bool> outlives_;
  std::vector<LateUse> late_uses_;
  uint32_t last_effect_ = 0;
  int64_t hoisted_ = 0;
};

}  // namespace

absl::StatusOr<HoistReadsStats> HoistReads(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, HoistReadsPass()));
  HoistReadsStats stats;
  if (!UpdatesAnything(module, Updates::Cells::kCounted)) return stats;
  RemoveUnreachableCode(module);
  const Effects effects(module);
  const DestructorHolders holders(module);
  const Updates updates(module, Updates::Cells::kCounted);
  ForEachFunction(module, remarks, [&](FuncId id, Remarks* own) {
    const IdMap<InstId, ValueList> written = updates.In(id);
    if (written.size() > 0)
      Tally(stats.reads_hoisted, Hoister(module, module[id], effects, holders, written, own).Run());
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
