#include "reclaim/transforms/internal/fix_lifetimes.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/clone.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"

namespace reclaim {
namespace {

using Set = SharedSets::Set;

// A borrowed parameter would outlive its last use, unless the call were inlined. An export keeps
// its signature for C, and the module calls a copy.
void OwnParams(Module& module, const DestructorHolders& holders) {
  IdMap<FuncId, FuncId> copies(module.num_functions());
  for (FuncId id : module.functions()) {
    const auto is_lent = [&](ValueId param) {
      return module[id][param].convention.borrowed && holders.Has(module[id].TypeOf(param));
    };
    if (module[id].is_foreign() || std::ranges::none_of(module[id].params(), is_lent)) continue;
    if (module[id].linkage == Linkage::kExported)
      copies[id] = module.AddFunction(CloneFunction(module, id, "_owning"));
    Function& fn = module[copies[id].valid() ? copies[id] : id];
    for (ValueId param : fn.params()) {
      if (holders.Has(fn.TypeOf(param)) && fn[param].convention.borrowed) fn[param].convention = {};
    }
  }
  for (FuncId id : module.functions()) {
    module[id].ForEachInst([&](Inst& inst) {
      if (Info(inst.op).immediate == Immediate::kFunction && copies[inst.function()].valid())
        inst.set_function(copies[inst.function()]);
    });
  }
}

class Keeper {
 public:
  Keeper(Module& module, Function& function, const DestructorHolders& holders)
      : module_(module),
        fn_(function),
        holders_(holders),
        build_(module, function),
        analyses_(function),
        live_(analyses_.flow(), analyses_.loops(), Facts()),
        seen_in_(function.num_values()),
        kept_(function.num_blocks()) {}

  void Run() && {
    for (uint32_t node : analyses_.flow().reverse_postorder()) {
      KeepInBlock(BlockId(node));
      KeepOnEdges(BlockId(node));
    }
  }

 private:
  bool Matters(ValueId value) const { return holders_.Has(fn_.TypeOf(value)); }

  ValueFacts Facts() {
    ValueFacts facts{fn_.num_values()};
    for (BlockId block : fn_.blocks()) {
      const auto note = [&](std::vector<Arc>& arcs, ValueId value) {
        if (Matters(value)) arcs.push_back({block.index, value.index});
      };
      for (ValueId param : fn_[block].params) note(facts.definitions, param);
      for (InstId id : fn_[block].insts) {
        ForEachUse(fn_[id], [&](ValueId use) { note(facts.uses, use); });
        for (ValueId result : fn_[id].results) note(facts.definitions, result);
      }
    }
    return facts;
  }

  void KeepInBlock(BlockId block) {
    const std::vector<InstId> insts = build_.Reopen(block);
    // The walk is backwards, so a value dies where it is first seen.
    const auto dies = [&](ValueId value) {
      return Matters(value) && std::exchange(seen_in_[value], block) != block &&
             !live_.IsLiveOut(block.index, value.index);
    };
    // By the position of the instruction that they come before.
    std::vector<ValueList> keeps(insts.size());
    for (size_t i = insts.size(); i-- > 0;) {
      const Inst& inst = fn_[insts[i]];
      if (!inst.edges.empty()) {
        ForEachUse(inst, dies);
        continue;
      }
      ValueList& place = keeps[IsTerminator(inst.op) || inst.op == Opcode::kFree ? i : i + 1];
      for (const bool hands_on : {false, true}) {
        for (size_t k = 0; k < inst.operands.size(); ++k) {
          if (hands_on == (inst.op != Opcode::kFree && ConsumesOperand(module_, fn_, inst, k)) &&
              dies(inst.operands[k]) && !hands_on)
            place.push_back(inst.operands[k]);
        }
      }
      for (ValueId result : inst.results) {
        if (dies(result)) place.push_back(result);
      }
    }
    for (ValueId param : fn_[block].params) {
      if (dies(param)) keeps[0].push_back(param);
    }
    for (size_t i = 0; i < insts.size(); ++i) {
      build_.location = fn_[insts[i == 0 ? 0 : i - 1]].location;
      for (ValueId value : keeps[i]) build_.Emit(Opcode::kKeep, {value});
      build_.Keep(insts[i]);
    }
  }

  void KeepOnEdges(BlockId block) {
    SharedSets& sets = live_.sets();
    const absl::Span<const uint32_t> from = analyses_.flow().predecessors()[block.index];
    const bool is_quiet = std::ranges::all_of(fn_[block].insts, [&](InstId id) {
      return fn_[id].op == Opcode::kKeep || Info(fn_[id].op).effects == kNoEffect;
    });
    if (from.size() == 1 && is_quiet) kept_[block] = kept_[BlockId(from[0])];
    const Inst& branch = fn_.Terminator(block);
    if (branch.edges.empty()) return;
    std::vector<uint32_t> used;
    ForEachUse(branch, [&](ValueId use) {
      if (Matters(use)) used.push_back(use.index);
    });
    const Set at_end = sets.With(live_.out(block.index), absl::MakeSpan(used));
    build_.location = branch.location;
    for (size_t slot = 0; slot < branch.edges.size(); ++slot) {
      std::vector<uint32_t> passed;
      for (ValueId arg : branch.edges[slot].args) passed.push_back(arg.index);
      const Set dead =
          sets.Without(sets.Difference(at_end, live_.in(branch.edges[slot].target.index)),
                       absl::MakeSpan(passed));
      if (dead == Set::kEmpty) continue;
      if (sets.Size(dead) <= kMaxOnEdge) {
        KeepAtEnd(SplitEdge(fn_, block, slot), dead);
      } else {
        KeepAtEnd(block, sets.Difference(dead, kept_[block]));
        kept_[block] = sets.Union(kept_[block], dead);
      }
    }
  }

  void KeepAtEnd(BlockId block, Set values) {
    const InstId terminator = fn_[block].insts.back();
    fn_[block].insts.pop_back();
    build_.block = block;
    for (uint32_t value : live_.sets().Elements(values))
      build_.Emit(Opcode::kKeep, {ValueId(value)});
    build_.Keep(terminator);
  }

  // More are kept before the branch, and once between two effects, so that N values that are live
  // across N exits do not take N² instructions.
  static constexpr size_t kMaxOnEdge = 16;

  Module& module_;
  Function& fn_;
  const DestructorHolders& holders_;
  Builder build_;
  FunctionAnalyses analyses_;
  Liveness live_;
  IdMap<ValueId, BlockId> seen_in_;
  // What was kept since the last effect, at the end of each block.
  IdMap<BlockId, Set> kept_;
};

}  // namespace

void FixLifetimes(Module& module) {
  const DestructorHolders holders(module);
  if (holders.empty()) return;
  OwnParams(module, holders);
  for (FuncId id : module.functions()) {
    Function& fn = module[id];
    if (fn.is_foreign() || !holders.OccurIn(fn)) continue;
    // What C borrows is kept until the call is over, also if the call is then removed.
    for (BlockId block : fn.blocks()) {
      if (!fn[block].insts.empty() && fn.Terminator(block).op == Opcode::kTailCall &&
          module[fn.Terminator(block).function()].is_foreign())
        DemoteTailCall(fn, block);
    }
    Keeper(module, fn, holders).Run();
  }
}

}  // namespace reclaim
