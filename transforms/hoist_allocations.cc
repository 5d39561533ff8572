#include "reclaim/transforms/hoist_allocations.h"

#include <algorithm>
#include <set>
#include <vector>

#include "reclaim/analysis/bounds.h"
#include "reclaim/analysis/code_order.h"
#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/internal/borrows.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/analysis/last_use.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/parallel.h"

namespace reclaim {
namespace {

class Hoister {
 public:
  Hoister(const Module& module, Function& function, const Effects& effects,
          const std::vector<bool>& holds_array, Remarks* remarks)
      : module_(module),
        fn_(function),
        remarks_(remarks),
        effects_(effects),
        holds_array_(holds_array),
        analyses_(function),
        order_(function, analyses_),
        bounds_(module, function, analyses_),
        uses_(module, function, analyses_),
        borrows_(module, function, analyses_.flow(), [](ValueId) { return true; }),
        origins_(function.num_values()),
        moved_to_(function.num_insts()) {}

  int64_t Run() && {
    std::vector<const Inst*> copies;
    for (uint32_t node : analyses_.flow().reverse_postorder()) {
      for (InstId id : fn_[BlockId(node)].insts) {
        const Inst& inst = fn_[id];
        if (inst.op != Opcode::kBlit ||
            module_.IsReference(module_[fn_.TypeOf(inst.operands[0])].element))
          continue;
        copies.push_back(&inst);
        // What is copied into an array may be built in that array's own destination.
        std::vector<InstId>& origins = origins_[uses_.RootOf(inst.operands[0])];
        for (InstId origin : Origins(inst.operands[1])) {
          origins.size() < kMaxOrigins ? origins.push_back(origin)
                                       : SayLimit(remarks_, inst.location, "an array of more than ",
                                                  kMaxOrigins, " parts may be copied again");
        }
      }
    }
    int64_t hoisted = 0;
    for (size_t i = copies.size(); i-- > 0;) {
      const Inst* slice = fn_.DefinedBy(copies[i]->operands[0], Opcode::kSlice);
      if (slice == nullptr) continue;
      const InstId place = fn_[slice->result()].inst;
      std::vector<InstId> targets = Origins(copies[i]->operands[1]);
      std::erase_if(targets, [&](InstId target) { return !order_.Precedes(target, place); });
      std::ranges::sort(targets, [&](InstId a, InstId b) { return order_.Precedes(a, b); });
      for (InstId target : targets) {
        const Result result = Hoist(place, target);
        hoisted += result == Result::kMoved ? 1 : 0;
        if (result != Result::kRefused) break;
      }
    }
    order_.RemarkOnLimits(remarks_);
    return hoisted;
  }

 private:
  enum class Result : uint8_t { kRefused, kThereAlready, kMoved };
  // The lists would grow along a chain of concatenations.
  static constexpr size_t kMaxOrigins = 6;

  // Where the source, and what is copied into it, start to be made.
  std::vector<InstId> Origins(ValueId source) {
    const ValueId root = uses_.RootOf(source);
    std::vector<InstId> origins = origins_[root];
    if (const InstId inst = fn_[root].inst; inst.valid()) {
      if (fn_[inst].op == Opcode::kBlank || fn_[inst].op == Opcode::kCall) origins.push_back(inst);
    } else if (fn_[root].block != Function::kEntry) {
      origins.push_back(
          fn_[BlockId(analyses_.dominance().ImmediateDominator(fn_[root].block.index))]
              .insts.back());
    }
    return origins;
  }

  Point PointOf(InstId inst) const {
    return bounds_.Before(moved_to_[inst].valid() ? moved_to_[inst] : inst);
  }

  bool CanMove(const Inst& inst, InstId target) const {
    using enum Opcode;
    if (inst.op == kSlice) return inst.has(kInBounds) && IsProvedAt(inst, target);
    const bool is_arithmetic =
        Info(inst.op).family == Family::kScalar && LocalEffects(fn_, inst) == kNoEffect;
    return is_arithmetic || inst.op == kSize || inst.op == kDim || inst.op == kTranspose ||
           inst.op == kMakeUnique || (inst.op == kBlank && inst.flags == 0);
  }
  bool IsProvedAt(const Inst& slice, InstId target) const {
    return bounds_.IsInBounds(slice, PointOf(target));
  }

  // The instructions that `place` depends on and that stand below `target`, in order.
  std::optional<std::vector<InstId>> Dependencies(InstId place, InstId target) {
    std::set<InstId> found;
    std::vector<ValueId> work(fn_[place].operands.begin(), fn_[place].operands.end());
    while (!work.empty()) {
      const ValueId value = work.back();
      work.pop_back();
      const InstId inst = fn_[value].inst;
      if (order_.IsDefinedBefore(value, target) || found.contains(inst)) continue;
      if (!inst.valid() || inst == target || !CanMove(fn_[inst], target) || !order_.Spend(1))
        return std::nullopt;
      found.insert(inst);
      work.insert(work.end(), fn_[inst].operands.begin(), fn_[inst].operands.end());
    }
    std::vector<InstId> ordered(found.begin(), found.end());
    std::ranges::sort(ordered, [&](InstId a, InstId b) { return order_.Precedes(a, b); });
    return ordered;
  }

  bool MayPass(const Inst& moving, const Inst& passed) {
    const EffectSet effects = effects_.Of(fn_, passed);
    if (moving.op == Opcode::kBlank)
      return (effects & kTraps) == 0 ||
             ((passed.op != Opcode::kRequire || module_[passed.text()] == kOutOfBounds) &&
              passed.op != Opcode::kTrap && !IsCall(passed.op) && !IsApply(passed.op));
    if (moving.op != Opcode::kSize) return true;
    if (IsTerminator(passed.op) && analyses_.loops().IsHeader(passed.block.index) &&
        !order_.InSameLoop(passed.block, moving.block)) {
      const auto counter = bounds_.CounterOf(passed.block);
      if (!counter || !counter->is_finite) return false;
    }
    return (effects & (kTraps | kDoesIo | kDiverges)) == 0;
  }

  // Whether `passed` might give up the last other reference to the array of `make_unique`. If a
  // view of that array is the trouble, `earlier` is where that is taken.
  bool MayReleaseAlias(const Inst& passed, InstId make_unique, InstId target,
                       InstId& earlier) const {
    const ValueId array = fn_[make_unique].operands[0];
    bool may = (effects_.Of(fn_, passed) & kWritesMemory) != 0;
    const auto look_at = [&](ValueId value, bool is_transient) {
      const TypeId type = fn_.TypeOf(value);
      if (!holds_array_[type.index] || borrows_.KindOf(value) == Borrows::Kind::kLent) return;
      if (!module_.Is(type, TypeKind::kArray)) {
        may = true;
      } else if (const ValueId root = uses_.RootOf(value); root != uses_.RootOf(array)) {
        const bool is_new = fn_[root].convention.unique ||
                            fn_.DefinedBy(root, Opcode::kBlank) != nullptr ||
                            fn_.DefinedBy(root, Opcode::kMakeUnique) != nullptr;
        const TypeId element = module_[type].element;
        may |= holds_array_[element.index] ||
               (!is_new && element == module_[fn_.TypeOf(array)].element);
      } else if (!is_transient) {
        may = true;
      } else if (value != array && order_.IsDefinedBefore(value, target)) {
        may = true;
        if (fn_[value].inst.valid() && order_.IsDefinedBefore(array, fn_[value].inst))
          earlier = fn_[value].inst;
      }
    };
    for (size_t i = 0; i < passed.operands.size(); ++i)
      look_at(passed.operands[i], IsTransientUse(module_, passed, i));
    for (const Edge& edge : passed.edges) {
      for (ValueId arg : edge.args) look_at(arg, false);
    }
    return may;
  }

  Result Hoist(InstId place, InstId target) {
    // Each attempt starts above one more view of the array, and reads the region again.
    constexpr int kMaxViews = 4;
    for (int attempt = 0; target.valid(); ++attempt) {
      if (attempt > kMaxViews) {
        SayLimit(remarks_, fn_[place].location, "this destination does not move above more than ",
                 kMaxViews, " views of itself");
        break;
      }
      const std::optional<std::vector<InstId>> moving = Dependencies(place, target);
      if (moving && moving->empty()) return Result::kThereAlready;
      const std::optional<std::vector<InstId>> region =
          moving ? order_.Between(target, place) : std::nullopt;
      if (!region) break;
      InstId earlier;
      if (IsSafe(*moving, *region, target, earlier)) {
        Move(*moving, *region, target);
        return Result::kMoved;
      }
      target = earlier;
    }
    return Result::kRefused;
  }

  // An array that is used again is copied wherever `make_unique` stands.
  bool MayStayInPlace(InstId inst) const {
    return fn_[inst].op == Opcode::kMakeUnique && !moved_to_[inst].valid() &&
           !uses_.IsLiveAfter(fn_[inst].operands[0], inst);
  }

  bool IsSafe(const std::vector<InstId>& moving, const std::vector<InstId>& region, InstId target,
              InstId& earlier) {
    const std::set<InstId> moves(moving.begin(), moving.end());
    for (InstId id : moving) {
      const Inst& inst = fn_[id];
      if (inst.op != Opcode::kSize && inst.op != Opcode::kBlank && inst.op != Opcode::kMakeUnique)
        continue;
      if (!order_.InSameLoop(inst.block, fn_[target].block) || !order_.Spend(region.size()))
        return false;
      // Uses of its array were redirected when it moved before, and are no longer as analysed.
      if (inst.op == Opcode::kMakeUnique && moved_to_[id].valid()) return false;
      for (InstId passed : region) {
        if (passed == id || order_.Precedes(id, passed)) continue;
        if (!moves.contains(passed) && !MayPass(inst, fn_[passed])) return false;
        if (MayStayInPlace(id) && !(moves.contains(passed) && fn_[passed].op == Opcode::kDim) &&
            MayReleaseAlias(fn_[passed], id, target, earlier))
          return false;
        if (MayStayInPlace(id) && moves.contains(passed) && IsView(fn_[passed].op)) return false;
      }
    }
    return true;
  }

  void Move(const std::vector<InstId>& moving, const std::vector<InstId>& region, InstId target) {
    for (InstId id : moving) {
      if (MayStayInPlace(id)) {
        for (InstId passed : region) {
          if (std::ranges::count(moving, passed) == 0)
            std::ranges::replace(fn_[passed].operands, ValueId(fn_[id].operands[0]),
                                 fn_[id].result());
        }
      }
      moved_to_[id] = moved_to_[target].valid() ? moved_to_[target] : target;
      MoveBefore(fn_, order_, id, target);
    }
  }

  const Module& module_;
  Function& fn_;
  Remarks* remarks_;
  const Effects& effects_;
  const std::vector<bool>& holds_array_;
  FunctionAnalyses analyses_;
  CodeOrder order_;
  const Bounds bounds_;
  const LastUse uses_;
  const Borrows borrows_;
  IdMap<ValueId, std::vector<InstId>> origins_;
  IdMap<InstId, InstId> moved_to_;
};

absl::StatusOr<HoistAllocationsStats> RunWithRemarks(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, HoistAllocationsPass()));
  const std::vector<FuncId> functions = FunctionsWith(module, Opcode::kBlit);
  HoistAllocationsStats stats;
  if (functions.empty()) return stats;
  const Effects effects(module);
  const std::vector<bool> holds_array =
      MayHold(module, [&](TypeId type) { return module.Is(type, TypeKind::kArray); });
  ForEachFunction(module, remarks, [&](FuncId id, Remarks* own) {
    if (!std::ranges::binary_search(functions, id)) return;
    RemoveUnreachableBlocks(module[id]);
    Tally(stats.destinations_hoisted, Hoister(module, module[id], effects, holds_array, own).Run());
  });
  return stats;
}

}  // namespace

absl::StatusOr<HoistAllocationsStats> HoistAllocations(Module& module) {
  return RunWithRemarks(module, nullptr);
}

Pass HoistAllocationsPass() {
  return DescribePass<HoistAllocationsStats>(
      {.name = "hoist-allocations",
       .summary = "moves the destination of a copy above its source",
       .first_stage = Stage::kBuffered,
       .last_stage = Stage::kBuffered},
      RunWithRemarks, {{"destinations_hoisted", &HoistAllocationsStats::destinations_hoisted}});
}

}  // namespace reclaim
