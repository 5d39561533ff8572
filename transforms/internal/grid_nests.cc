#include "reclaim/transforms/internal/grid_nests.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "reclaim/analysis/internal/array_producers.h"
#include "reclaim/ir/builder.h"

namespace reclaim {
namespace {

// Each value that is carried is followed through the whole loop.
constexpr size_t kMaxParams = 16;
// What stands between the two headers will run in each round.
constexpr int kMaxCostBetween = 8;

// The inner loop takes over all that the outer one carries, and hands it back.
bool HandsOver(const Function& fn, const GridNest& nest) {
  const ValueList &outer = fn[nest.outer.header].params, &inner = fn[nest.inner.header].params;
  if (outer.size() != inner.size() || inner.size() > kMaxParams) return false;
  for (size_t i = 0; i < outer.size(); ++i) {
    if (i == nest.outer.position) continue;
    const size_t position =
        std::ranges::find(inner, fn[nest.outer.back].edges[0].args[i]) - inner.begin();
    if (position == inner.size() || position == nest.inner.position ||
        fn[nest.inner.entry].edges[0].args[position] != outer[i])
      return false;
  }
  return true;
}

bool TouchesOwnPlace(const CountedLoops& loops, const GridNest& nest, ValueId array) {
  using Step = CountedLoops::Step;
  // The axis and the index that each counter decides.
  using Key = std::pair<size_t, ValueId>;
  const auto key_of = [&](const Inst& inst, ValueId counter) -> std::optional<Key> {
    for (size_t i = 1; i < inst.operands.size() - (inst.op == Opcode::kUpdate ? 1 : 0); ++i) {
      const auto stride = nest.Along(loops, counter, inst.operands[i]);
      if (stride && std::abs(stride->constant.value_or(0)) == 1) return Key(i, inst.operands[i]);
    }
    return std::nullopt;
  };
  std::optional<std::pair<Key, Key>> place;
  return loops.Follow(array, [&](const Inst& inst, size_t position) {
    if (inst.op == Opcode::kDim) return Step::kLooks;
    if (position != 0 || (inst.op != Opcode::kIndex && inst.op != Opcode::kUpdate))
      return Step::kRefused;
    const std::optional<Key> row = key_of(inst, nest.outer.counter),
                             column = key_of(inst, nest.inner.counter);
    if (!row || !column || (place && *place != std::pair(*row, *column))) return Step::kRefused;
    place = {*row, *column};
    return inst.op == Opcode::kUpdate ? Step::kGivesNext : Step::kLooks;
  });
}

// Adds instructions before the last of a block.
template <typename Make>
ValueId Before(Builder& build, InstId terminator, Make make) {
  Function& fn = build.function();
  build.block = fn[terminator].block;
  fn[build.block].insts.pop_back();
  const ValueId made = make();
  build.Keep(terminator);
  return made;
}

}  // namespace

std::optional<GridNest> FindGridNest(const Function& function, const CountedLoops& loops,
                                     const Effects& effects, const IdMap<ValueId, uint32_t>& uses,
                                     const CountedLoop& inner) {
  const Function& fn = function;
  const CountedLoop* outer = loops.At(loops.Enclosing(inner.header));
  if (outer == nullptr || fn[inner.entry].block != outer->body ||
      fn[outer->back].block != inner.exit || loops.Varies(*outer, inner.start) ||
      loops.Varies(*outer, inner.limit))
    return std::nullopt;
  const GridNest nest{*outer, inner};
  if (!HandsOver(fn, nest)) return std::nullopt;
  int cost_between = 0;
  uint32_t uses_of_counter = 0;
  for (BlockId block : loops.Blocks(outer->header)) {
    if (loops.Around(block) != outer->header && loops.Around(block) != inner.header)
      return std::nullopt;
    for (InstId id : fn[block].insts) {
      const Inst& inst = fn[id];
      bool is_fit = effects.Of(fn, inst) == kNoEffect;
      ForEachUse(inst, [&](ValueId use) {
        uses_of_counter += use == outer->counter ? 1 : 0;
        is_fit &= id == inner.entry || use == outer->counter || fn[use].block != outer->header;
      });
      for (const Edge& edge : inst.edges)
        is_fit &= !loops.Contains(inner.header, block) || block == inner.header ||
                  loops.Contains(inner.header, edge.target);
      if (block == outer->body && id != inner.entry) {
        is_fit &= inst.results.size() == 1 && IsScalar(fn.TypeOf(inst.result())) &&
                  !IsCall(inst.op) && !IsApply(inst.op);
        cost_between += CostOf(fn, inst);
      }
      if (!is_fit || cost_between > kMaxCostBetween) return std::nullopt;
    }
  }
  const auto is_free = [&](ValueId param) {
    return param == inner.counter || loops.FoldInto(param) || TouchesOwnPlace(loops, nest, param);
  };
  return uses_of_counter == uses[outer->counter] &&
                 std::ranges::all_of(fn[inner.header].params, is_free)
             ? std::optional(nest)
             : std::nullopt;
}

void SwapLoops(Module& module, Function& function, const CountedLoops& loops,
               const GridNest& nest) {
  Function& fn = function;
  const CountedLoop &outer = nest.outer, &inner = nest.inner;
  std::vector<InstId> between = std::exchange(fn[outer.body].insts, {inner.entry});
  between.pop_back();
  for (InstId id : between) fn[id].block = inner.body;
  fn[inner.body].insts.insert(fn[inner.body].insts.begin(), between.begin(), between.end());
  fn[inner.exit].insts = {outer.back};
  for (BlockId block : loops.Blocks(inner.header).subspan(1)) {
    for (InstId id : fn[block].insts)
      ForEachUse(fn[id], [&](ValueId& use) {
        use = use == outer.counter ? inner.counter : use == inner.counter ? outer.counter : use;
      });
  }
  Builder build(module, fn);
  build.location = fn.Terminator(outer.header).location;
  // Many rounds of an empty loop would take time.
  const ValueId limit = Before(build, outer.entry, [&] {
    return build.Emit(
        Opcode::kSelect,
        {build.Binary(Opcode::kLt, outer.start, outer.limit), inner.limit, inner.start}, kI64Type);
  });
  const auto count = [&](const CountedLoop& loop, ValueId from, ValueId to) {
    fn[loop.entry].edges[0].args[loop.position] = from;
    fn[fn[loop.header].insts[0]].operands[1] = to;
    const ValueId next = Before(
        build, loop.back, [&] { return build.Binary(Opcode::kAdd, loop.counter, build.Int(1)); });
    fn[loop.back].edges[0].args[loop.position] = next;
  };
  count(outer, inner.start, limit);
  count(inner, outer.start, outer.limit);
}

}  // namespace reclaim
