#include "reclaim/transforms/check_first.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "reclaim/analysis/bounds.h"
#include "reclaim/analysis/internal/counted_loops.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/views.h"
#include "reclaim/transforms/internal/loop_edits.h"

namespace reclaim {
namespace {

// A loop that is left with no check of its own may let the one around it follow.
constexpr int kMaxRounds = 3;
constexpr size_t kMaxBlocks = 64, kMaxChecks = 32;
// In so few rounds, the checks cost less than hoisting them.
constexpr uint64_t kMaxUnhoistedRounds = 4;

class Hoister {
 public:
  Hoister(Module& module, Function& fn, const Effects& effects)
      : module_(module),
        fn_(fn),
        effects_(effects),
        analyses_(fn),
        loops_(fn, analyses_),
        bounds_(module, fn, analyses_),
        build_(module, fn),
        is_used_after_(fn.num_blocks()) {
    fn.ForEachInst([&](const Inst& inst) {
      ForEachUse(inst, [&](ValueId value) {
        const BlockId home = fn.BlockOf(value);
        if (!loops_.Contains(home, inst.block)) is_used_after_[home] = true;
      });
    });
  }

  // Says whether it changed anything.
  bool Run(CheckFirstStats& stats) {
    std::vector<std::pair<const CountedLoop*, Plan>> plans;
    for (const CountedLoop& loop : loops_.all()) {
      if (!plans.empty() && loops_.Contains(plans.back().first->header, loop.header)) continue;
      if (std::optional<Plan> plan = Examine(loop)) plans.emplace_back(&loop, *std::move(plan));
    }
    for (const auto& [loop, plan] : plans) {
      if (!plan.checks.empty()) Hoist(*loop, plan.checks);
      for (InstId id : plan.checkers) {
        fn_[id].flags |= Info(fn_[id].op).allowed_flags & kInBounds;
        if (fn_[id].op == Opcode::kRequire) std::erase(fn_[fn_[id].block].insts, id);
      }
      if (plan.is_idle) fn_[loop->entry].edges = {{loop->exit}};
      stats.checks_hoisted += std::ssize(plan.checkers);
      stats.loops_removed += plan.is_idle ? 1 : 0;
    }
    return !plans.empty();
  }

 private:
  struct Check {
    const Inst* inst;
    ValueId index;
    CountedLoops::Stride stride;
    Shapes::Source size;
  };
  struct Plan {
    std::vector<Check> checks;
    std::vector<InstId> checkers;
    bool is_idle = false;
  };

  std::optional<Plan> Examine(const CountedLoop& loop) const {
    if (loops_.Blocks(loop.header).size() > kMaxBlocks) return std::nullopt;
    Plan plan{.is_idle = !is_used_after_[loop.header]};
    for (BlockId block : loops_.Blocks(loop.header)) {
      if (loops_.Around(block) == block && loops_.At(block) == nullptr) return std::nullopt;
      for (const Edge& edge : fn_.Edges(block)) {
        if (block != loop.header && !loops_.Contains(loop.header, edge.target)) return std::nullopt;
      }
      for (InstId id : fn_[block].insts) {
        const EffectSet effects = effects_.Of(fn_, fn_[id]);
        if ((effects & ~(kTraps | kReadsMemory | kWritesMemory)) != 0) return std::nullopt;
        plan.is_idle &= (effects & kWritesMemory) == 0;
        if ((effects & kTraps) == 0) continue;
        if (!loops_.IsOnSpine(loop, block) || !AddChecks(loop, id, plan.checks) ||
            plan.checks.size() > kMaxChecks)
          return std::nullopt;
        plan.checkers.push_back(id);
      }
    }
    const MaybeLinear rounds = bounds_.Of(loop.limit) - bounds_.Of(loop.start);
    const bool is_short = rounds && rounds->terms.empty() &&
                          static_cast<uint64_t>(rounds->constant) <= kMaxUnhoistedRounds;
    return plan.is_idle || (!plan.checkers.empty() && !is_short) ? std::optional(std::move(plan))
                                                                 : std::nullopt;
  }

  bool AddChecks(const CountedLoop& loop, InstId id, std::vector<Check>& checks) const {
    using enum Opcode;
    const Inst& inst = fn_[id];
    const auto add = [&](ValueId index, Shapes::Source size) {
      const std::optional<CountedLoops::Stride> stride = loops_.StrideOf(loop, index),
                                                growth = loops_.StrideOf(loop, size.value);
      if (!stride || !growth || growth->constant != 0) return false;
      checks.push_back({&inst, index, *stride, size});
      return true;
    };
    if (inst.op == kRequire) {
      const std::optional<Bounds::RangeTest> test =
          bounds_.AsRangeTest(inst.operands[0], bounds_.Before(id));
      return test && test->gap == 1 && add(test->index, {test->size});
    }
    if (inst.op != kIndex && inst.op != kUpdate && inst.op != kSlice) return false;
    const Extents extents = bounds_.Selected(inst);
    const Point at = bounds_.Before(id);
    for (size_t axis = 0, next = 1; axis < extents.size();
         next += extents[axis++].is_picked ? 1 : 2) {
      const Extent& extent = extents[axis];
      if (bounds_.facts().Proves(extent.from, at) &&
          bounds_.facts().Proves(extent.to - extent.from, at) &&
          bounds_.facts().Proves(bounds_.SizeOf(inst.operands[0], axis) - extent.to, at))
        continue;
      if (!extent.is_picked ||
          !add(inst.operands[next], bounds_.shapes().Of(inst.operands[0], axis)))
        return false;
    }
    return true;
  }

  // Finds the round in which each check would first fail, and traps for the earliest.
  void Hoist(const CountedLoop& loop, const std::vector<Check>& checks) {
    using enum Opcode;
    build_.block = fn_[loop.entry].block;
    fn_[build_.block].insts.pop_back();
    build_.location = checks[0].inst->location;
    const ValueId rounds =
        Unsigned(build_.Binary(kSub, build_.Binary(kMax, loop.limit, loop.start), loop.start));
    ValueId earliest = rounds;
    ValueList failures;
    for (const Check& check : checks) {
      failures.push_back(FirstFailure(loop, check, rounds));
      earliest = build_.Binary(kMin, earliest, failures.back());
    }
    const ValueId all_pass = build_.Binary(kEq, earliest, rounds);
    for (size_t i = 0; i < checks.size(); ++i) {
      const Inst& inst = *checks[i].inst;
      build_.location = inst.location;
      build_.Require(i + 1 == checks.size()
                         ? all_pass
                         : build_.Binary(kOr, all_pass, build_.Binary(kNe, failures[i], earliest)),
                     inst.op == kRequire ? module_[inst.text()] : kOutOfBounds);
    }
    build_.Keep(loop.entry);
  }

  ValueId FirstFailure(const CountedLoop& loop, const Check& check, ValueId never) {
    using enum Opcode;
    const ValueId first = Unsigned(ValueAt(loop, check.index, loop.start)),
                  zero = build_.Const(kU64Type, 0), one = build_.Const(kU64Type, 1);
    const ValueId size =
        Unsigned(check.size.axis < 0 ? ValueAt(loop, check.size.value, loop.start)
                                     : build_.Dim(check.size.value, check.size.axis));
    const auto after = [&](ValueId room, ValueId step) {
      return build_.Binary(kAdd, build_.Binary(kDiv, room, step), one);
    };
    const ValueId above = build_.Binary(kSub, build_.Binary(kSub, size, first), one);
    ValueId leaves = never;
    if (const std::optional<int64_t> step = check.stride.constant; !step) {
      const ValueId second =
          Unsigned(ValueAt(loop, check.index, build_.Binary(kAdd, loop.start, build_.Int(1))));
      const ValueId up = build_.Binary(kSub, second, first),
                    down = build_.Binary(kSub, first, second);
      const ValueId room = Select(build_.Binary(kLt, up, down), above, first);
      leaves = Select(build_.Binary(kEq, up, zero), never,
                      after(room, build_.Binary(kMax, build_.Binary(kMin, up, down), one)));
    } else if (*step == 1) {
      leaves = build_.Binary(kSub, size, first);
    } else if (*step != 0) {
      leaves = after(*step > 0 ? above : first, build_.Const(kU64Type, std::abs(*step)));
    }
    return Select(build_.Binary(kLt, first, size), leaves, zero);
  }

  // `StrideOf` has bounded the depth.
  // NOLINTNEXTLINE(misc-no-recursion)
  ValueId ValueAt(const CountedLoop& loop, ValueId value, ValueId counter) {
    if (value == loop.counter) return counter;
    if (!loops_.Varies(loop, value)) return value;
    Inst inst = fn_[fn_[value].inst];
    for (ValueId& operand : inst.operands) operand = ValueAt(loop, operand, counter);
    inst.results.clear();
    return build_.Add(std::move(inst), {fn_.TypeOf(value)}).result();
  }
  ValueId Unsigned(ValueId value) {
    return fn_.TypeOf(value) == kU64Type ? value : build_.Emit(Opcode::kConvert, {value}, kU64Type);
  }
  ValueId Select(ValueId test, ValueId yes, ValueId no) {
    return build_.Emit(Opcode::kSelect, {test, yes, no}, kU64Type);
  }

  Module& module_;
  Function& fn_;
  const Effects& effects_;
  FunctionAnalyses analyses_;
  const CountedLoops loops_;
  const Bounds bounds_;
  Builder build_;
  // By header: whether code after the loop uses one of its values.
  IdMap<BlockId, bool> is_used_after_;
};

}  // namespace

absl::StatusOr<CheckFirstStats> CheckFirst(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, CheckFirstPass()));
  CheckFirstStats stats;
  EditArrayLoops(module, [&](Function& fn, const Effects& effects) {
    int rounds = 0;
    for (; rounds < kMaxRounds && Hoister(module, fn, effects).Run(stats); ++rounds)
      StraightenLoops(module, fn, effects);
    return rounds > 0;
  });
  return stats;
}

Pass CheckFirstPass() {
  return DescribePass<CheckFirstStats>({.name = "check-first",
                                        .summary = "checks the indices of a loop before it starts",
                                        .first_stage = Stage::kClosed,
                                        .last_stage = Stage::kClosed},
                                       CheckFirst,
                                       {{"checks_hoisted", &CheckFirstStats::checks_hoisted},
                                        {"loops_removed", &CheckFirstStats::loops_removed}});
}

}  // namespace reclaim
