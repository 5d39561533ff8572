#include "reclaim/transforms/interleave_sums.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "reclaim/analysis/internal/counted_loops.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/views.h"
#include "reclaim/transforms/internal/loop_edits.h"
#include "reclaim/transforms/internal/sum_nests.h"

namespace reclaim {
namespace {

// By the cost of one round of the inner loop. A longer one keeps the processor busy anyway.
constexpr int kMaxCostForEight = 8, kMaxCostForFour = 24;
// So many sums stay in the first cache, beside a row.
constexpr int kTile = 1024;

// How many rounds to run at once; 1 for none. A C compiler may reorder a sum of integers by itself.
int WidthFor(const Function& fn, const SumNest& nest) {
  if (std::ranges::none_of(fn[nest.inner.header].params,
                           [&](ValueId param) { return IsFloat(fn.TypeOf(param)); }))
    return 1;
  const Inst *start = fn.DefinedBy(nest.outer.start, Opcode::kConst),
             *limit = fn.DefinedBy(nest.outer.limit, Opcode::kConst);
  const uint64_t rounds =
      start != nullptr && limit != nullptr ? AsConst(*limit).bits - AsConst(*start).bits : 8;
  return nest.cost <= kMaxCostForEight && rounds >= 8  ? 8
         : nest.cost <= kMaxCostForFour && rounds >= 4 ? 4
                                                       : 1;
}

BlockId AddBlockLike(Function& fn, BlockId header) {
  const BlockId block = fn.AddBlock(fn[header].name);
  for (ValueId param : fn[header].params) fn.AddParam(block, fn.TypeOf(param), fn[param].name);
  return block;
}

// Leaves the builder after the joint loop, with each copy's results mapped.
void AddJointLoop(Builder& build, const CountedLoop& inner, std::vector<RegionCopy>& copies) {
  Function& fn = build.function();
  const BlockId header = fn.AddBlock(fn[inner.header].name), body = fn.AddBlock(),
                exit = fn.AddBlock();
  const ValueId counter = fn.AddParam(header, kI64Type, fn[inner.counter].name);
  const auto arguments = [&](ValueId first, InstId jump) {
    ValueList values = {first};
    for (const RegionCopy& copy : copies) {
      for (size_t i = 0; i < fn[inner.header].params.size(); ++i) {
        if (i != inner.position) values.push_back(copy(fn[jump].edges[0].args[i]));
      }
    }
    return values;
  };
  build.Jump(header, arguments(inner.start, inner.entry));
  build.block = header;
  const ValueId goes_on = build.Binary(Opcode::kLt, counter, inner.limit);
  build.Branch(goes_on, body, exit);
  for (RegionCopy& copy : copies) {
    for (ValueId param : fn[inner.header].params)
      copy.Map(param, param == inner.counter
                          ? counter
                          : fn.AddParam(header, fn.TypeOf(param), fn[param].name));
    copy.Map(fn.Terminator(inner.header).operands[0], goes_on);
    copy.CopyBody(inner.body, body);
  }
  build.block = body;
  build.Jump(header, arguments(build.Binary(Opcode::kAdd, counter, build.Int(1)), inner.back));
  build.block = exit;
}

// Copies what follows the inner loop, and gives what that passes to the next round.
ValueList AddRest(Builder& build, const SumNest& nest, RegionCopy& copy, ValueList carried) {
  Function& fn = build.function();
  carried[nest.outer.position] = copy(nest.outer.counter);
  copy.Map(fn[nest.outer.header].params, carried);
  copy.AddBlocks(nest.rest);
  build.Jump(copy(nest.inner.exit));
  copy.Map(nest.outer.header, build.block = AddBlockLike(fn, nest.outer.header));
  for (BlockId block : nest.rest) {
    for (InstId id : fn[block].insts) copy.Copy(fn[id], copy(block));
  }
  return fn[build.block].params;
}

void Interleave(Builder& build, const SumNest& nest, int width) {
  using enum Opcode;
  Function& fn = build.function();
  const CountedLoop& outer = nest.outer;
  build.location = fn.Terminator(outer.header).location;
  // The rounds before `end` fill whole groups. It is `start` if there are none.
  build.block = fn[outer.entry].block;
  fn[build.block].insts.pop_back();
  const ValueId rounds =
      build.Binary(kSub, build.Binary(kMax, outer.limit, outer.start), outer.start);
  const ValueId end =
      build.Binary(kAdd, outer.start, build.Binary(kAnd, rounds, build.Int(-width)));
  build.Keep(outer.entry);
  const BlockId header = fn[outer.entry].edges[0].target = AddBlockLike(fn, outer.header),
                body = fn.AddBlock();
  const ValueId counter = fn[header].params[outer.position];
  build.block = header;
  const ValueId goes_on = build.Binary(kLt, counter, end);
  build.Add(
      {.op = kBranch, .operands = {goes_on}, .edges = {{body}, {outer.header, fn[header].params}}});
  build.block = body;
  std::vector<RegionCopy> copies(width, RegionCopy(fn));
  for (int i = 0; i < width; ++i) {
    copies[i].Map(outer.counter, i == 0 ? counter : build.Binary(kAdd, counter, build.Int(i)));
    copies[i].Map(fn.Terminator(outer.header).operands[0], goes_on);
    copies[i].CopyBody(outer.body, body);
  }
  AddJointLoop(build, nest.inner, copies);
  ValueList carried = fn[header].params;
  for (RegionCopy& copy : copies) carried = AddRest(build, nest, copy, carried);
  carried[outer.position] = build.Binary(kAdd, counter, build.Int(width));
  build.Jump(header, carried);
}

// The outer loop goes from tile to tile, and keeps the sums of one in arrays.
class Interchanger {
 public:
  static constexpr int kSteps = 4;

  Interchanger(Builder& build, const SumNest& nest)
      : build_(build), fn_(build.function()), nest_(nest), outer_(nest.outer), inner_(nest.inner) {}

  void Run() {
    using enum Opcode;
    build_.location = fn_.Terminator(outer_.header).location;
    fn_.Terminator(outer_.header).edges[0].target = build_.block = fn_.AddBlock();
    // The difference is above 0, and may be 2^63 or more.
    const ValueId left =
        build_.Emit(kConvert, {build_.Binary(kSub, outer_.limit, outer_.counter)}, kU64Type);
    const ValueId width =
        build_.Emit(kConvert, {build_.Binary(kMin, left, build_.Const(kU64Type, kTile))}, kI64Type);
    ValueList sums;
    for (size_t i = 0; i < fn_[inner_.header].params.size(); ++i) {
      if (i == inner_.position) continue;
      state_.push_back(i);
      sums.push_back(build_.Emit(
          kBlank, {width}, build_.module().ArrayOf(fn_.TypeOf(fn_[inner_.header].params[i]))));
    }
    const ValueId zero = build_.Int(0);
    sums = AddLoop(build_, zero, width, sums, [&](ValueId place, const ValueList& arrays) {
      return Stored(Round(place, true), inner_.entry, arrays, place);
    });
    const ValueId last = build_.Binary(kMax, inner_.start, inner_.limit);
    const ValueId groups = build_.Emit(
        kConvert,
        {build_.Binary(kDiv,
                       build_.Emit(kConvert, {build_.Binary(kSub, last, inner_.start)}, kU64Type),
                       build_.Const(kU64Type, kSteps))},
        kI64Type);
    const auto first_step = [&](ValueId group) {
      return build_.Binary(kAdd, inner_.start, build_.Binary(kMul, group, build_.Int(kSteps)));
    };
    sums = AddLoop(build_, zero, groups, sums, [&](ValueId group, const ValueList& before) {
      return Sweep(first_step(group), kSteps, width, before);
    });
    sums = AddLoop(
        build_, first_step(groups), inner_.limit, sums,
        [&](ValueId step, const ValueList& before) { return Sweep(step, 1, width, before); });
    ValueList next = AddLoop(build_, zero, width, fn_[outer_.header].params,
                             [&](ValueId place, const ValueList& carried) {
                               RegionCopy copy = Resumed(place, last, sums);
                               return AddRest(build_, nest_, copy, carried);
                             });
    next[outer_.position] = build_.Binary(kAdd, outer_.counter, width);
    build_.Jump(outer_.header, std::move(next));
  }

 private:
  // Takes each sum of the tile so many steps further, with one load and one store.
  ValueList Sweep(ValueId step, int count, ValueId width, const ValueList& sums) {
    return AddLoop(build_, build_.Int(0), width, sums, [&](ValueId place, const ValueList& arrays) {
      RegionCopy copy = Resumed(place, step, arrays);
      copy.CopyBody(inner_.body, build_.block);
      for (int i = 1; i < count; ++i) {
        ValueList passed = fn_[inner_.back].edges[0].args;
        for (ValueId& value : passed) value = copy(value);
        copy.Map(fn_[inner_.header].params, passed);
        copy.CopyBody(inner_.header, build_.block);
        copy.CopyBody(inner_.body, build_.block);
      }
      return Stored(copy, inner_.back, arrays, place);
    });
  }

  // Copies the block before the inner loop, for one place of the tile.
  RegionCopy Round(ValueId place, bool checks) {
    RegionCopy copy(fn_);
    copy.Map(outer_.counter, build_.Binary(Opcode::kAdd, outer_.counter, place));
    for (InstId id : fn_[outer_.body].insts) {
      if (id == inner_.entry || (!checks && fn_[id].op == Opcode::kRequire)) continue;
      Inst& made = copy.Copy(fn_[id], build_.block);
      if (!checks) made.flags |= Info(made.op).allowed_flags & kInBounds;
    }
    return copy;
  }

  RegionCopy Resumed(ValueId place, ValueId step, const ValueList& arrays) {
    RegionCopy copy = Round(place, false);
    copy.Map(inner_.counter, step);
    copy.CopyBody(inner_.header, build_.block);
    for (size_t i = 0; i < state_.size(); ++i) {
      const ValueId param = fn_[inner_.header].params[state_[i]];
      copy.Map(param,
               build_
                   .Add({.op = Opcode::kIndex, .flags = kInBounds, .operands = {arrays[i], place}},
                        {fn_.TypeOf(param)})
                   .result());
    }
    return copy;
  }

  ValueList Stored(const RegionCopy& copy, InstId jump, ValueList arrays, ValueId place) {
    for (size_t i = 0; i < state_.size(); ++i) {
      Inst update{.op = Opcode::kUpdate,
                  .flags = kInBounds,
                  .operands = {arrays[i], place, copy(fn_[jump].edges[0].args[state_[i]])}};
      arrays[i] = build_.Add(std::move(update), {fn_.TypeOf(arrays[i])}).result();
    }
    return arrays;
  }

  Builder& build_;
  Function& fn_;
  const SumNest& nest_;
  const CountedLoop &outer_, &inner_;
  // The positions of the sums among the parameters of the inner loop.
  std::vector<size_t> state_;
};

}  // namespace

absl::StatusOr<InterleaveSumsStats> InterleaveSums(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, InterleaveSumsPass()));
  InterleaveSumsStats stats;
  bool may_allocate = true;
  for (FuncId id : module.functions()) may_allocate &= !module[id].no_alloc;
  EditArrayLoops(module, [&](Function& fn, const Effects& effects) {
    FunctionAnalyses analyses(fn);
    const CountedLoops loops(fn, analyses);
    std::vector<std::pair<SumNest, int>> chosen;
    for (const CountedLoop& outer : loops.all()) {
      const std::optional<SumNest> nest = FindSumNest(module, fn, loops, effects, outer);
      const int width = !nest ? 1
                        : may_allocate && ReadsColumns(module, fn, loops, *nest)
                            ? kTile
                            : WidthFor(fn, *nest);
      if (width > 1) chosen.emplace_back(*nest, width);
    }
    Builder build(module, fn);
    for (const auto& [nest, width] : chosen) {
      width == kTile ? Interchanger(build, nest).Run() : Interleave(build, nest, width);
      ++(width == kTile ? stats.loops_interchanged : stats.loops_interleaved);
    }
    return !chosen.empty();
  });
  return stats;
}

Pass InterleaveSumsPass() {
  return DescribePass<InterleaveSumsStats>(
      {.name = "interleave-sums",
       .summary = "runs the sums of several rounds of a loop side by side",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      InterleaveSums,
      {{"loops_interleaved", &InterleaveSumsStats::loops_interleaved},
       {"loops_interchanged", &InterleaveSumsStats::loops_interchanged}});
}

}  // namespace reclaim
