#include "reclaim/transforms/fuse_arrays.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "reclaim/analysis/internal/update_hazards.h"
#include "reclaim/analysis/internal/uses.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/views.h"
#include "reclaim/transforms/internal/fusion_plan.h"
#include "reclaim/transforms/internal/loop_edits.h"

namespace reclaim {
namespace {

// Each round takes every other link out of a chain.
constexpr int kMaxRounds = 24;

// One round on one function.
class Fuser {
 public:
  Fuser(Module& module, Function& fn, const CountedLoops& loops)
      : fn_(fn), loops_(loops), build_(module, fn), uses_(CountUses(fn)) {}

  void Fuse(const std::vector<Fusion>& fusions) {
    IdMap<InstId, const Fusion*> fusion_of(fn_.num_insts());
    IdMap<BlockId, bool> is_edited(fn_.num_blocks());
    for (const Fusion& fusion : fusions) {
      View& whole = views_[fusion.producer.array];
      for (const CountedLoop* loop : fusion.producer.loops) {
        whole.axes.push_back(whole.sizes.size());
        whole.sizes.push_back(fn_[fn_[fusion.producer.initial].inst].operands[whole.sizes.size()]);
        whole.offsets.push_back(loop->start);
      }
      for (InstId use : fusion.uses) {
        fusion_of[use] = &fusion;
        is_edited[fn_[use].block] = true;
      }
    }
    for (BlockId block : loops_.order()) {
      for (InstId id : is_edited[block] ? build_.Reopen(block) : std::vector<InstId>())
        fusion_of[id] == nullptr ? build_.Keep(id) : Replace(fn_[id], *fusion_of[id]);
    }
    for (const Fusion& fusion : fusions) LeaveChecks(fusion.producer);
    same_.Apply(fn_);
  }

  // What the producer starts from is never read, so it need not be filled.
  bool StartBlank(const Producer& producer, const Shapes& shapes) {
    const CountedLoop* filler = loops_.At(fn_[producer.initial].block);
    const CountedLoop& outer = *producer.loops[0];
    // One use is the filler's own update.
    if (filler == nullptr || uses_[producer.initial] != 2 ||
        loops_.Contains(filler->header, outer.header) ||
        loops_.Enclosing(filler->header) != loops_.Enclosing(outer.header) ||
        !producer.obstacle.empty())
      return false;
    const size_t position = std::ranges::find(fn_[filler->header].params, producer.initial) -
                            fn_[filler->header].params.begin();
    const Inst* blank = fn_.DefinedBy(fn_[filler->entry].edges[0].args[position], Opcode::kBlank);
    if (blank == nullptr ||
        shapes.Of(producer.initial, 0).value != shapes.Of(blank->result(), 0).value)
      return false;
    build_.block = fn_[outer.entry].block;
    fn_[build_.block].insts.pop_back();
    build_.location = producer.update->location;
    std::ranges::replace(
        fn_[outer.entry].edges[0].args, producer.initial,
        build_.Emit(Opcode::kBlank, blank->operands, fn_.TypeOf(producer.initial)));
    build_.Keep(outer.entry);
    return true;
  }

  // Adds a producer of the transpose, into which the next round fuses this one.
  void Turn(const Producer& producer) {
    const Inst& blank = fn_[fn_[producer.initial].inst];
    const TypeId type = fn_.TypeOf(producer.array);
    const std::vector<InstId> rest = build_.Reopen(producer.loops[0]->exit);
    build_.location = blank.location;
    const ValueId zero = producer.loops[0]->start, height = blank.operands[1],
                  width = blank.operands[0];
    turned_[producer.array] = AddLoop(
        build_, zero, height, {build_.Emit(Opcode::kBlank, {height, width}, type)},
        [&](ValueId row, const ValueList& rows) {
          return AddLoop(
              build_, zero, width, rows, [&](ValueId column, const ValueList& array) -> ValueList {
                const ValueId element = build_
                                            .Add({.op = Opcode::kIndex,
                                                  .flags = kInBounds,
                                                  .operands = {producer.array, column, row}},
                                                 {build_.module()[type].element})
                                            .result();
                return {build_
                            .Add({.op = Opcode::kUpdate,
                                  .flags = kInBounds,
                                  .operands = {array[0], row, column, element}},
                                 {type})
                            .result()};
              });
        })[0];
    for (InstId id : rest) build_.Keep(id);
  }
  void UseTurned() {
    fn_.ForEachInst([&](const Inst& inst) {
      if (inst.op == Opcode::kTranspose && turned_.contains(inst.operands[0]))
        same_.Set(inst.result(), turned_[inst.operands[0]]);
    });
    same_.Apply(fn_);
  }

 private:
  struct View {
    // By axis of the view: its size, and which of the array it is.
    ValueList sizes;
    std::vector<size_t> axes;
    // By axis of the array.
    ValueList offsets;
  };

  void Replace(const Inst& inst, const Fusion& fusion) {
    build_.location = inst.location;
    View view = views_.at(inst.operands[0]);
    if (inst.op == Opcode::kDim) return same_.Set(inst.result(), view.sizes[AsAxis(inst).axis]);
    if (inst.op == Opcode::kTranspose) {
      const size_t axis = AsAxis(inst).axis;
      std::swap(view.sizes[axis], view.sizes[axis + 1]);
      std::swap(view.axes[axis], view.axes[axis + 1]);
    } else {
      view = Select(view, inst);
    }
    if (inst.op != Opcode::kIndex) {
      views_[inst.result()] = std::move(view);
    } else if (uses_[inst.result()] > 0) {
      same_.Set(inst.result(), Compute(fusion, view.offsets));
    }
  }

  View Select(const View& view, const Inst& inst) {
    View part{.offsets = view.offsets};
    for (size_t axis = 0, next = 1; axis < view.axes.size(); ++axis) {
      const ValueId from = inst.operands[next++];
      if (AsSelection(inst).Picks(axis)) {
        if (!inst.has(kInBounds)) RequireInRange(build_, from, view.sizes[axis]);
      } else {
        const ValueId to = inst.operands[next++];
        if (!inst.has(kInBounds)) RequireInRange(build_, to, view.sizes[axis], Opcode::kLe);
        if (!inst.has(kInBounds)) RequireInRange(build_, from, to, Opcode::kLe);
        part.sizes.push_back(IsInteger(fn_, from, 0) ? to : build_.Binary(Opcode::kSub, to, from));
        part.axes.push_back(view.axes[axis]);
      }
      ValueId& offset = part.offsets[view.axes[axis]];
      offset = IsInteger(fn_, offset, 0) ? from
               : IsInteger(fn_, from, 0) ? offset
                                         : build_.Binary(Opcode::kAdd, offset, from);
    }
    return part;
  }

  // Copies one round of the producer, and leaves the builder after it.
  ValueId Compute(const Fusion& fusion, const ValueList& indices) {
    const Producer& producer = fusion.producer;
    const CountedLoop &outer = *producer.loops[0], &inner = *producer.loops.back();
    RegionCopy copy(fn_);
    std::vector<BlockId> blocks = WayToElement(producer);
    copy.AddBlocks(blocks);
    for (size_t axis = 0; axis < indices.size(); ++axis) {
      const CountedLoop& loop = *producer.loops[axis];
      copy.Map(loop.counter, indices[axis]);
      copy.Map(fn_.Terminator(loop.header).operands[0], build_.Bool(true));
    }
    for (size_t position : producer.state) {
      const ValueId param = fn_[outer.header].params[position];
      copy.Map(param, fn_.AddParam(fusion.carrier->header, fn_.TypeOf(param), fn_[param].name));
      fn_[fusion.carrier->entry].edges[0].args.push_back(fn_[outer.entry].edges[0].args[position]);
    }
    build_.Jump(copy(outer.body));
    const BlockId after = fn_.AddBlock();
    for (BlockId block : blocks) {
      build_.block = copy(block);
      for (InstId id : fn_[block].insts) {
        const auto entered = std::ranges::find(producer.loops, id, &CountedLoop::entry);
        if (id == inner.back || entered != producer.loops.end()) {
          build_.Jump(id == inner.back ? after : copy((*entered)->body));
        } else if (&fn_[id] != producer.update && fn_[id].op != Opcode::kRequire) {
          Inst& made = copy.Copy(fn_[id], build_.block);
          // The producer's checks have passed.
          made.flags |= Info(made.op).allowed_flags & kInBounds;
        }
      }
    }
    for (size_t position : producer.state)
      fn_[fusion.carrier->back].edges[0].args.push_back(
          copy(fn_[outer.back].edges[0].args[position]));
    build_.block = after;
    return copy(producer.update->operands.back());
  }

  // The blocks of the nest, without its headers and what follows its inner loops.
  std::vector<BlockId> WayToElement(const Producer& producer) const {
    std::vector<BlockId> blocks;
    const absl::Span<const BlockId> innermost = loops_.Blocks(producer.loops.back()->header);
    for (BlockId block : loops_.Blocks(producer.loops[0]->header)) {
      if (std::ranges::count(producer.loops, block, &CountedLoop::header) == 0)
        blocks.push_back(block);
      if (block == innermost.back()) break;
    }
    return blocks;
  }

  // The nest builds nothing now. It stays for the sake of its traps, with as little else as can be.
  void LeaveChecks(const Producer& producer) {
    const CountedLoop& outer = *producer.loops[0];
    if (producer.checks.empty()) {
      fn_[outer.entry].edges = {{outer.exit}};
      return;
    }
    same_.Set(producer.update->result(), producer.update->operands[0]);
    std::erase(fn_[producer.update->block].insts, fn_[producer.update->result()].inst);
    if (!producer.checks_are_straight) return;
    const CountedLoop& inner = *producer.loops.back();
    build_.block = fn_.AddBlock();
    fn_.Terminator(inner.header).edges[0].target = build_.block;
    std::vector<InstId> checks;
    std::ranges::copy_if(producer.checks, std::back_inserter(checks),
                         [&](InstId id) { return loops_.Contains(inner.header, fn_[id].block); });
    RegionCopy copy(fn_);
    for (InstId id : checks) copy.Copy(fn_[id], build_.block);
    ValueList next = fn_[inner.header].params;
    next[inner.position] = build_.Binary(Opcode::kAdd, inner.counter, build_.Int(1));
    build_.Jump(inner.header, std::move(next));
  }

  Function& fn_;
  const CountedLoops& loops_;
  Builder build_;
  const IdMap<ValueId, uint32_t> uses_;
  absl::flat_hash_map<ValueId, View> views_;
  absl::flat_hash_map<ValueId, ValueId> turned_;
  Substitution same_;
};

// Says whether it changed anything.
bool FuseOnce(Module& module, Function& fn, const Effects& effects,
              const IdMap<FuncId, bool>& updaters, FuseArraysOptions options,
              FuseArraysStats& stats, Remarks* remarks) {
  FunctionAnalyses analyses(fn);
  const CountedLoops loops(fn, analyses);
  const FusionPlan plan = PlanFusions(module, fn, loops, effects, updaters, options.for_threads);
  Fuser fuser(module, fn, loops);
  const int64_t dropped = stats.fills_dropped;
  if (!plan.overwriters.empty()) {
    const Shapes shapes(module, fn);
    for (const Producer& producer : plan.overwriters)
      stats.fills_dropped += fuser.StartBlank(producer, shapes) ? 1 : 0;
  }
  if (stats.fills_dropped > dropped) return true;
  if (plan.fusions.empty() && !plan.turned.empty()) {
    for (const Producer& producer : plan.turned) fuser.Turn(producer);
    fuser.UseTurned();
    stats.arrays_turned += std::ssize(plan.turned);
    return true;
  }
  for (const Fusion& fusion : plan.fusions)
    Say(remarks, Remark::Topic::kFused, fn.LocationOf(fusion.producer.initial), {}, "array");
  if (plan.fusions.empty() && remarks != nullptr)
    remarks->insert(remarks->end(), plan.refusals.rbegin(), plan.refusals.rend());
  fuser.Fuse(plan.fusions);
  stats.arrays_fused += std::ssize(plan.fusions);
  return !plan.fusions.empty();
}

}  // namespace

absl::StatusOr<FuseArraysStats> FuseArrays(Module& module, FuseArraysOptions options,
                                           Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, FuseArraysPass()));
  FuseArraysStats stats;
  std::optional<IdMap<FuncId, bool>> updaters;
  EditArrayLoops(module, [&](Function& fn, const Effects& effects) {
    if (!HasAny(fn, {Opcode::kBlank})) return false;
    if (!updaters) updaters = FindUpdaters(module);
    // Cheap elements are copied to each read.
    const size_t allowance = 4 * CountInstructions(fn) + 2000;
    int rounds = 0;
    while (FuseOnce(module, fn, effects, *updaters, options, stats, remarks)) {
      StraightenLoops(module, fn, effects);
      if (++rounds < kMaxRounds && CountInstructions(fn) < allowance) continue;
      SayLimit(remarks, fn.location, "fusing has used up its allowance in this function");
      break;
    }
    return rounds > 0;
  });
  return stats;
}

Pass FuseArraysPass(FuseArraysOptions options) {
  return DescribePass<FuseArraysStats>(
      {.name = "fuse-arrays",
       .summary = "computes the elements of a temporary array where they are read",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      [options](Module& module, Remarks* remarks) { return FuseArrays(module, options, remarks); },
      {{"arrays_fused", &FuseArraysStats::arrays_fused},
       {"fills_dropped", &FuseArraysStats::fills_dropped},
       {"arrays_turned", &FuseArraysStats::arrays_turned}});
}

}  // namespace reclaim
