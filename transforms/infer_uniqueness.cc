#include "reclaim/transforms/infer_uniqueness.h"

#include <utility>
#include <vector>

#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/numbering.h"
#include "reclaim/analysis/other_references.h"
#include "reclaim/analysis/sharing.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/sites.h"

namespace reclaim {
namespace {

int64_t MarkUniqueTypes(Module& module) {
  if (module.target.heap_only || module.target.fixed_layouts || module.num_ctors() == 0) return 0;
  std::map<TypeId, Note> excluded = SharedTypes(module);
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
      if (donor != type) excluded.insert({{donor, {}}, {type, {}}});
    });
  }
  int64_t marked = 0;
  for (TypeId type : module.types()) {
    if (is_made[type.index] && !excluded.contains(type))
      marked += std::exchange(module[module[type].data()].is_unique, true) ? 0 : 1;
  }
  return marked;
}

// Nodes are values, and then the results of functions. Doubt flows forward from what may be shared.
class UniqueValues {
 public:
  explicit UniqueValues(Module& module)
      : module_(module), calls_(module), values_(module), results_(module, values_) {
    for (FuncId id : module.functions()) Describe(id);
  }

  int64_t Run() && {
    const Digraph flows(results_.end(), flows_);
    const std::vector<bool> doubted = ReachableFrom(flows, std::move(doubts_));
    std::vector<uint32_t> relied_on;
    int64_t removed = 0;
    for (FuncId id : module_.functions()) {
      module_[id].ForEachInst([&](Inst& inst) {
        if (inst.op != Opcode::kTake || inst.has(kKnownUnique) ||
            module_[inst.ctor()].fields.empty())
          return;
        const bool by_type = module_.IsUniqueData(module_[id].TypeOf(inst.operands[0]));
        if (!by_type && doubted[values_(id, inst.operands[0])]) return;
        if (!by_type) relied_on.push_back(values_(id, inst.operands[0]));
        inst.flags = kKnownUnique;
        ++removed;
      });
    }
    const std::vector<bool> is_relied_on = ReachableFrom(flows.Reversed(), std::move(relied_on));
    for (FuncId id : module_.functions()) {
      Function& fn = module_[id];
      for (ValueId value : fn.values())
        fn[value].convention.unique |= fn[value].block.valid() && is_relied_on[values_(id, value)];
      for (size_t i = 0; i < fn.results.size(); ++i)
        fn.results[i].unique |= is_relied_on[results_(id, i)];
    }
    return removed;
  }

 private:
  void Describe(FuncId id) {
    const Function& fn = module_[id];
    const Sharing sharing(module_, fn);
    for (ValueId value : fn.values()) {
      const bool from_outside = fn[value].block == Function::kEntry && !calls_.IsPrivate(id);
      if (sharing.MayBeShared(value) || fn[value].convention.borrowed || from_outside)
        doubts_.push_back(values_(id, value));
    }
    for (uint32_t i = 0; i < fn.results.size(); ++i) {
      if (fn.linkage != Linkage::kInternal || fn.results[i].borrowed_from >= 0)
        doubts_.push_back(results_(id, i));
    }
    fn.ForEachInst([&](const Inst& inst) { Describe(id, inst); });
  }

  void Describe(FuncId id, const Inst& inst) {
    using enum Opcode;
    const Function& fn = module_[id];
    for (const Edge& edge : inst.edges) {
      for (size_t i = 0; i < edge.args.size(); ++i)
        flows_.push_back({values_(id, edge.args[i]), values_(id, fn[edge.target].params[i])});
    }
    for (uint32_t i = 0; i < inst.operands.size(); ++i) {
      if (IsCall(inst.op))
        flows_.push_back({values_(id, inst.operands[i]),
                          values_(inst.function(), module_[inst.function()].params()[i])});
      if (inst.op == kReturn) flows_.push_back({values_(id, inst.operands[i]), results_(id, i)});
    }
    for (uint32_t i = 0; i < (IsTail(inst.op) ? fn.results.size() : inst.results.size()); ++i) {
      const uint32_t result = IsTail(inst.op) ? results_(id, i) : values_(id, inst.results[i]);
      if (IsCall(inst.op)) {
        flows_.push_back({results_(inst.function(), i), result});
      } else if (inst.op == kFill) {
        flows_.push_back({values_(id, inst.operands[1]), result});
      } else if (inst.op != kConstruct || inst.has(kConstant | kOnStack)) {
        doubts_.push_back(result);
      }
    }
  }

  Module& module_;
  const CallGraph calls_;
  const ValueNumbering values_;
  const ResultNumbering results_;
  std::vector<Arc> flows_;
  std::vector<uint32_t> doubts_;
};

void RemarkOnSharing(const Module& module, Remarks& remarks) {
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
        if (why)
          Say(&remarks, Remark::Topic::kMayCopy, inst.location, *std::move(why),
              SiteName(module, inst));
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
