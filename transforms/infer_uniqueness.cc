#include "reclaim/transforms/infer_uniqueness.h"

#include <utility>
#include <vector>

#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/other_references.h"
#include "reclaim/analysis/value_flow.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/sites.h"
#include "reclaim/transforms/internal/sharing.h"

namespace reclaim {
namespace {

int64_t MarkUniqueTypes(Module& module) {
  if (module.target.heap_only || module.target.fixed_layouts || module.num_ctors() == 0) return 0;
  std::vector<bool> excluded = FindSharedTypes(module);
  std::vector<bool> is_made(module.num_types());
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    fn.ForEachInst([&](const Inst& inst) {
      if (inst.op != Opcode::kConstruct || inst.operands.empty()) return;
      const TypeId type = module[inst.ctor()].type;
      is_made[type.index] = true;
      // Types that swap cells must keep their sizes.
      const TypeId donor =
          inst.has(kReusing) ? module[module[fn.TypeOf(inst.operands.back())].ctor()].type : type;
      if (donor != type) excluded[donor.index] = excluded[type.index] = true;
    });
  }
  int64_t marked = 0;
  for (TypeId type : module.types()) {
    if (is_made[type.index] && !excluded[type.index])
      marked += std::exchange(module[module[type].data()].is_unique, true) ? 0 : 1;
  }
  return marked;
}

// Doubt flows forward from what may be shared.
class UniqueValues {
 public:
  explicit UniqueValues(Module& module) : module_(module), flow_(module) {}

  int64_t Run() && {
    const FlowMarks doubted = FindDoubts();
    std::vector<uint32_t> taken;
    int64_t removed = 0;
    for (FuncId id : module_.functions()) {
      module_[id].ForEachInst([&](Inst& inst) {
        if (inst.op != Opcode::kTake || inst.has(kKnownUnique) ||
            module_[inst.ctor()].fields.empty())
          return;
        const bool by_type = module_.IsUniqueData(module_[id].TypeOf(inst.operands[0]));
        if (!by_type && doubted.Has(flow_.Node(id, inst.operands[0]))) return;
        if (!by_type) taken.push_back(flow_.Node(id, inst.operands[0]));
        inst.flags = kKnownUnique;
        ++removed;
      });
    }
    const auto back = [&](const FlowMove& move) {
      return KeepsUniqueness(move) ? FlowMarks::kBackward : FlowMarks::kIgnore;
    };
    const FlowMarks relied_on(flow_.graph(), back, taken);
    for (FuncId id : module_.functions()) {
      Function& fn = module_[id];
      for (ValueId value : fn.values())
        fn[value].convention.unique |=
            fn[value].block.valid() && relied_on.Has(flow_.Node(id, value));
      for (size_t i = 0; i < fn.results.size(); ++i)
        fn.results[i].unique |= relied_on.Has(flow_.ResultNode(id, i));
    }
    return removed;
  }

 private:
  // The moves that a signature can speak of. The cells of a hole are unique in any case.
  bool KeepsUniqueness(const FlowMove& move) const {
    return move.kind == FlowMove::Kind::kJump || move.crosses_call() ||
           (move.site.operand == 1 && flow_.InstOf(move)->op == Opcode::kFill);
  }

  static bool MayStartShared(const Inst& inst) {
    return inst.op == Opcode::kConstruct ? inst.has(kConstant | kOnStack)
                                         : inst.op != Opcode::kCall && inst.op != Opcode::kFill;
  }

  FlowMarks FindDoubts() const {
    const CallGraph calls(module_);
    const FlowMarks shared = FindSharedValues(flow_);
    std::vector<uint32_t> doubts;
    for (FuncId id : module_.functions()) {
      const Function& fn = module_[id];

      for (ValueId value : fn.values()) {
        const bool may_start_shared =
            fn[value].inst.valid() ? MayStartShared(fn[fn[value].inst])
                                   : fn[value].block == Function::kEntry && !calls.IsPrivate(id);
        if (may_start_shared || shared.Has(flow_.Node(id, value)) || fn[value].convention.borrowed)
          doubts.push_back(flow_.Node(id, value));
      }
      for (size_t i = 0; i < fn.results.size(); ++i) {
        if (fn.linkage != Linkage::kInternal || fn.results[i].borrowed_from >= 0)
          doubts.push_back(flow_.ResultNode(id, i));
      }
    }
    const auto spread = [&](const FlowMove& move) {
      if (KeepsUniqueness(move)) return FlowMarks::kForward;
      const bool comes_from_afar =
          move.kind == FlowMove::Kind::kArrive ||
          (move.kind == FlowMove::Kind::kGet && flow_.graph().IsResultNode(move.to));
      return comes_from_afar ? FlowMarks::kMarkTo : FlowMarks::kIgnore;
    };
    return {flow_.graph(), spread, doubts};
  }

  Module& module_;
  const ValueFlow flow_;
};

void RemarkOnSharing(const Module& module, Remarks& remarks) {
  // Every cell of the type repeats these in its remark.
  constexpr size_t kMaxPlaces = 4;
  const OtherReferences others(module);
  IdMap<TypeId, std::vector<Note>> frees(module.num_types());
  for (FuncId id : module.functions()) {
    module[id].ForEachInst([&](const Inst& inst) {
      if (inst.op != Opcode::kTake && inst.op != Opcode::kRelease) return;
      std::vector<Note>& places = frees[module[id].TypeOf(inst.operands[0])];
      if (places.size() < kMaxPlaces &&
          std::ranges::count(places, inst.location, &Note::location) == 0) {
        places.push_back(
            {inst.location, "no cell of its type is ever shared; one is freed or reused here"});
      }
    });
  }
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    for (BlockId block : fn.blocks()) {
      for (InstId inst_id : fn[block].insts) {
        const Inst& inst = fn[inst_id];
        std::optional<std::vector<Note>> why =
            UpdatedOperand(module, inst).valid() ? others.Of(id, inst_id) : std::nullopt;
        if (why) {
          Say(&remarks, Remark::Topic::kMayCopy, inst.location, *std::move(why),
              SiteName(module, inst));
          remarks.back().is_guess = others.IsGuess(id, inst_id);
          remarks.back().loops_spared = others.LoopsSpared(id, inst_id);
        }
        if (inst.op == Opcode::kConstruct && module.IsUniqueData(fn.TypeOf(inst.result())) &&
            inst.flags == 0 && !inst.operands.empty()) {
          Say(&remarks, Remark::Topic::kFreedStatically, inst.location,
              frees[fn.TypeOf(inst.result())], SiteName(module, inst));
        }
      }
    }
  }
}

}  // namespace

absl::StatusOr<InferUniquenessStats> InferUniqueness(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, InferUniquenessPass()));
  const int64_t types = MarkUniqueTypes(module);
  if (remarks != nullptr) RemarkOnSharing(module, *remarks);
  if (FunctionsWith(module, Opcode::kTake).empty()) return InferUniquenessStats{0, types};
  return InferUniquenessStats{UniqueValues(module).Run(), types};
}

Pass InferUniquenessPass() {
  return DescribePass<InferUniquenessStats>(
      {.name = "infer-uniqueness",
       .summary = "removes tests and counts where nothing is shared",
       .first_stage = Stage::kExplicit,
       .last_stage = Stage::kExplicit},
      InferUniqueness,
      {{"tests_removed", &InferUniquenessStats::tests_removed},
       {"types_without_count", &InferUniquenessStats::types_without_count}});
}

}  // namespace reclaim
