#include "reclaim/transforms/follow_rows.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "reclaim/analysis/internal/own_arrays.h"
#include "reclaim/analysis/internal/uses.h"
#include "reclaim/base/disjoint_sets.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/views.h"
#include "reclaim/transforms/internal/grid_nests.h"
#include "reclaim/transforms/internal/loop_edits.h"

namespace reclaim {
namespace {

// Switches, each of which is flipped or not, and wishes for pairs of them.
class Switches {
 public:
  // It is never flipped.
  static constexpr uint32_t kFixed = 0;

  explicit Switches(uint32_t count) : count_(count), sets_(2 * count) {}

  void Wish(uint32_t a, uint32_t b, bool differ, int64_t weight) {
    wishes_[{differ, a, b}] += weight;
  }

  // Grants the heaviest wishes first. Returns whether that is better than to flip nothing.
  bool Settle() {
    std::vector<std::pair<Pair, int64_t>> order(wishes_.begin(), wishes_.end());
    std::ranges::stable_sort(order, std::greater(), &std::pair<Pair, int64_t>::second);
    int64_t gain = 0;
    for (const auto& [pair, weight] : order) {
      const auto [differ, a, b] = pair;
      gain += (Tie(a, b, differ) ? weight : 0) - (differ ? 0 : weight);
    }
    for (uint32_t one = 0; gain > 0 && one < count_; ++one) Tie(one, kFixed, false);
    return gain > 0;
  }
  bool IsFlipped(uint32_t one) { return sets_.Find(2 * one) != sets_.Find(2 * kFixed); }

 private:
  using Pair = std::tuple<bool, uint32_t, uint32_t>;

  // A switch has a node for itself, and the next for its opposite.
  bool Tie(uint32_t a, uint32_t b, bool differ) {
    const uint32_t partner = 2 * b + (differ ? 1 : 0);
    if (sets_.Find(2 * a) == sets_.Find(partner ^ 1)) return false;
    sets_.MergeInto(2 * a, partner);
    sets_.MergeInto(2 * a + 1, partner ^ 1);
    return true;
  }

  uint32_t count_;
  DisjointSets sets_;
  std::map<Pair, int64_t> wishes_;
};

// There is a switch for each header, which swaps its loop with the one around it, and for each
// array, which turns it.
class Orienter {
 public:
  Orienter(Module& module, Function& fn, const Effects& effects)
      : module_(module),
        fn_(fn),
        analyses_(fn),
        loops_(fn, analyses_),
        own_(module, fn, [](const Inst& inst) { return inst.op == Opcode::kTranspose; }),
        first_array_(fn.num_blocks()),
        switches_(fn.num_blocks() + fn.num_values()) {
    const IdMap<ValueId, uint32_t> uses = CountUses(fn);
    for (const CountedLoop& loop : loops_.all()) {
      if (const std::optional<GridNest> nest = FindGridNest(fn, loops_, effects, uses, loop))
        nests_.emplace(loop.header, *nest);
    }
  }

  bool Run(FollowRowsStats& stats) && {
    fn_.ForEachInst([&](const Inst& inst) {
      if ((inst.op == Opcode::kIndex || inst.op == Opcode::kUpdate) &&
          loops_.Around(inst.block).valid())
        AddWishes(inst);
    });
    if (!switches_.Settle()) return false;
    Substitution same;
    fn_.ForEachInst([&](Inst& inst) { stats.arrays_turned += Turn(inst, same) ? 1 : 0; });
    for (const auto& [header, nest] : nests_) {
      if (!switches_.IsFlipped(header.index)) continue;
      SwapLoops(module_, fn_, loops_, nest);
      ++stats.nests_swapped;
    }
    same.Apply(fn_);
    return true;
  }

 private:
  uint32_t SwitchOf(ValueId array) {
    const ValueList& names = own_.NamesOf(array);
    return names.empty() || module_[fn_.TypeOf(array)].rank() != 2 ? Switches::kFixed
                                                                   : first_array_ + names[0].index;
  }

  // The array that lies in memory, and the indices by its axes. Constants at the end only pick a
  // part of an element.
  std::pair<ValueId, ValueList> PlaceOf(const Inst& access) const {
    constexpr int kMaxTransposes = 4;
    ValueId array = access.operands[0];
    ValueList indices(access.operands.begin() + 1,
                      access.operands.end() - (access.op == Opcode::kUpdate ? 1 : 0));
    for (int i = 0; i < kMaxTransposes && fn_.DefinedBy(array, Opcode::kTranspose) != nullptr;
         ++i) {
      const AxisInst turn = AsAxis(fn_[fn_[array].inst]);
      std::swap(indices[turn.axis], indices[turn.axis + 1]);
      array = turn.array;
    }
    while (indices.size() > 2 && fn_.DefinedBy(indices.back(), Opcode::kConst) != nullptr)
      indices.pop_back();
    return {array, indices};
  }

  void AddWishes(const Inst& access) {
    // A write down a column also keeps its loop on one thread.
    const int64_t weight = int64_t{access.op == Opcode::kUpdate ? 4 : 1}
                           << 4 * std::min(analyses_.loops().Depth(access.block.index), 8U);
    const auto [array, indices] = PlaceOf(access);
    const uint32_t turns = SwitchOf(array);
    const CountedLoop* loop = loops_.At(loops_.Around(access.block));
    if (loop == nullptr) return switches_.Wish(turns, Switches::kFixed, false, weight);
    const auto moves = [&](ValueId index) {
      const std::optional<CountedLoops::Stride> stride = loops_.StrideOf(*loop, index);
      return !stride || stride->constant != 0;
    };
    const auto found = nests_.find(loop->header);
    const GridNest* nest = found == nests_.end() ? nullptr : &found->second;
    const uint32_t swaps = nest == nullptr ? Switches::kFixed : loop->header.index;
    const auto moving = std::ranges::count_if(indices, moves);
    if (moving == 0) return;
    const ValueId index = *std::ranges::find_if(indices, moves);
    const bool is_apart = nest != nullptr && nest->Along(loops_, loop->counter, index);
    if (indices.size() == 1) {
      // A matrix may be laid out by hand, as in `a[j * n + i]`.
      const std::optional<CountedLoops::Stride> stride = loops_.StrideOf(*loop, index);
      if (!is_apart) switches_.Wish(swaps, Switches::kFixed, stride && !stride->constant, weight);
      return;
    }
    const bool is_column = moving == 1 && !moves(indices.back());
    const ValueId other = is_column ? indices.back() : indices[indices.size() - 2];
    if (moving == 1 && is_apart && loops_.Varies(nest->outer, other) &&
        nest->Along(loops_, nest->outer.counter, other))
      return switches_.Wish(turns, swaps, is_column, weight);
    switches_.Wish(turns, Switches::kFixed, is_column, weight);
    if (!is_column) switches_.Wish(swaps, Switches::kFixed, false, weight);
  }

  // Returns whether it is what makes an array that is turned.
  bool Turn(Inst& inst, Substitution& same) {
    using enum Opcode;
    if (inst.op != kBlank && inst.op != kIndex && inst.op != kUpdate && inst.op != kDim &&
        inst.op != kTranspose)
      return false;
    if (!switches_.IsFlipped(SwitchOf(inst.op == kBlank ? inst.result() : inst.operands[0])))
      return false;
    if (inst.op == kTranspose) {
      same.Set(inst.result(), inst.operands[0]);
    } else if (inst.op == kDim) {
      inst.bits ^= 1;
    } else {
      const size_t first = inst.op == kBlank ? 0 : 1;
      std::swap(inst.operands[first], inst.operands[first + 1]);
    }
    return inst.op == kBlank;
  }

  Module& module_;
  Function& fn_;
  FunctionAnalyses analyses_;
  const CountedLoops loops_;
  OwnArrays own_;
  const uint32_t first_array_;
  Switches switches_;
  // By the inner header.
  std::map<BlockId, GridNest> nests_;
};

}  // namespace

absl::StatusOr<FollowRowsStats> FollowRows(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, FollowRowsPass()));
  FollowRowsStats stats;
  EditArrayLoops(module, [&](Function& fn, const Effects& effects) {
    return Orienter(module, fn, effects).Run(stats);
  });
  return stats;
}

Pass FollowRowsPass() {
  return DescribePass<FollowRowsStats>(
      {.name = "follow-rows",
       .summary = "swaps loops and turns matrices, so that inner loops run along rows",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      FollowRows,
      {{"nests_swapped", &FollowRowsStats::nests_swapped},
       {"arrays_turned", &FollowRowsStats::arrays_turned}});
}

}  // namespace reclaim
