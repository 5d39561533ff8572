#include "reclaim/transforms/map_in_place.h"

#include <algorithm>

#include "reclaim/analysis/bounds.h"
#include "reclaim/analysis/internal/array_producers.h"
#include "reclaim/analysis/internal/own_arrays.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/transforms/internal/loop_edits.h"

namespace reclaim {
namespace {

// An array has a name for each loop that it passes.
constexpr size_t kMaxNames = 64;

bool OnlyLooks(const Function& fn, const Inst& inst, const Effects& effects) {
  return inst.op == Opcode::kReturn ||
         (inst.op == Opcode::kCall && (effects.Of(fn, inst) & (kWritesMemory | kUnwinds)) == 0 &&
          std::ranges::all_of(fn.TypesOf(inst.results), IsScalar));
}

class Mapper {
 public:
  Mapper(const Module& module, Function& fn, const Effects& effects)
      : module_(module),
        fn_(fn),
        effects_(effects),
        analyses_(fn),
        loops_(fn, analyses_),
        bounds_(module, fn, analyses_),
        liveness_(analyses_.ComputeLiveness()),
        own_(module, fn, [&](const Inst& inst) { return OnlyLooks(fn, inst, effects); }) {}

  int64_t Run(Remarks* remarks) {
    std::vector<std::pair<Producer, ValueId>> plans;
    for (const CountedLoop& loop : loops_.all()) {
      std::optional<Producer> producer =
          FindProducer(module_, fn_, loop, loops_, bounds_.shapes(), effects_);
      if (!producer || fn_.DefinedBy(producer->initial, Opcode::kBlank) == nullptr) continue;
      if (const ValueId input = DyingInput(*producer); input.valid())
        plans.emplace_back(*std::move(producer), input);
    }
    for (const auto& [producer, input] : plans) {
      Say(remarks, Remark::Topic::kReusesBlock, fn_.LocationOf(producer.initial),
          {{fn_.LocationOf(input), "it is written over this array, which dies there"}});
      const CountedLoop& outer = *producer.loops[0];
      std::ranges::replace(fn_[outer.entry].edges[0].args, producer.initial, input);
      for (InstId id : UsersIn(outer, input)) fn_[id].operands[0] = producer.update->operands[0];
    }
    return std::ssize(plans);
  }

 private:
  std::vector<InstId> UsersIn(const CountedLoop& loop, ValueId value) const {
    std::vector<InstId> users;
    for (BlockId block : loops_.Blocks(loop.header)) {
      for (InstId id : fn_[block].insts)
        ForEachUse(fn_[id], [&](ValueId use) {
          if (use == value) users.push_back(id);
        });
    }
    return users;
  }

  ValueId DyingInput(const Producer& producer) {
    const CountedLoop &outer = *producer.loops[0], &inner = *producer.loops.back();
    if (loops_.Around(producer.update->block) != inner.header ||
        std::ranges::count(fn_[outer.entry].edges[0].args, producer.initial) != 1)
      return {};
    // The reads of this round's element that come before its update.
    std::vector<InstId> reads;
    bool is_written = false;
    for (BlockId block : loops_.Blocks(inner.header)) {
      for (InstId id : fn_[block].insts) {
        const Inst& inst = fn_[id];
        is_written |= &inst == producer.update;
        if (!is_written && inst.op == Opcode::kIndex &&
            fn_.TypeOf(inst.operands[0]) == fn_.TypeOf(producer.array) &&
            std::equal(inst.operands.begin() + 1, inst.operands.end(),
                       producer.update->operands.begin() + 1))
          reads.push_back(id);
      }
    }
    for (InstId read : reads) {
      const ValueId input = fn_[read].operands[0];
      if (!loops_.Varies(outer, input) && IsFree(input, outer) && HasSameShape(input, producer) &&
          std::ranges::all_of(UsersIn(outer, input),
                              [&](InstId user) { return std::ranges::count(reads, user) > 0; }))
        return input;
    }
    return {};
  }

  bool IsFree(ValueId input, const CountedLoop& loop) {
    const ValueList& names = own_.NamesOf(input);
    const ValueList& carried = fn_[loop.entry].edges[0].args;
    return !names.empty() && names.size() <= kMaxNames &&
           !liveness_.IsLiveIn(loop.exit.index, input.index) &&
           std::ranges::count(carried, input) == 0 &&
           std::ranges::none_of(names, [&](ValueId name) {
             return name != input && liveness_.IsLiveIn(loop.header.index, name.index);
           });
  }

  bool HasSameShape(ValueId input, const Producer& producer) const {
    for (size_t axis = 0; axis < producer.loops.size(); ++axis) {
      if (!bounds_.AreEqual(bounds_.SizeOf(input, axis), bounds_.SizeOf(producer.initial, axis),
                            bounds_.Before(producer.loops[0]->entry)))
        return false;
    }
    return true;
  }

  const Module& module_;
  Function& fn_;
  const Effects& effects_;
  FunctionAnalyses analyses_;
  const CountedLoops loops_;
  const Bounds bounds_;
  const Liveness liveness_;
  OwnArrays own_;
};

}  // namespace

absl::StatusOr<MapInPlaceStats> MapInPlace(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, MapInPlacePass()));
  MapInPlaceStats stats;
  EditArrayLoops(module, [&](Function& fn, const Effects& effects) {
    const int64_t overwritten =
        HasAny(fn, {Opcode::kBlank}) ? Mapper(module, fn, effects).Run(remarks) : 0;
    stats.arrays_overwritten += overwritten;
    return overwritten > 0;
  });
  return stats;
}

Pass MapInPlacePass() {
  return DescribePass<MapInPlaceStats>(
      {.name = "map-in-place",
       .summary = "writes the result of a map over an input that dies",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      MapInPlace, {{"arrays_overwritten", &MapInPlaceStats::arrays_overwritten}});
}

}  // namespace reclaim
