#include "reclaim/transforms/infer_borrows.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/components.h"
#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/internal/borrows.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/analysis/internal/reusable_cells.h"
#include "reclaim/analysis/numbering.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/clone.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"

namespace reclaim {
namespace {

template <typename Holds>
std::vector<bool> MayRun(const Module& module, const CallGraph& calls, Holds holds) {
  std::vector<uint32_t> direct;
  for (FuncId id : module.functions()) {
    module[id].ForEachInst([&](const Inst& inst) {
      if (IsApply(inst.op) || holds(inst)) direct.push_back(id.index);
    });
  }
  return ReachableFrom(calls.callees().Reversed(), std::move(direct));
}

// Which parameters can be borrowed. Each value has two nodes: that it is handed on, and that it
// should be unique. The second reaches the object that the value was read from; the first does not.
class Borrowability {
 public:
  Borrowability(Module& module, const CallGraph& calls)
      : module_(module), calls_(calls), values_(module) {}

  // Whether the parameter would gain from being unique.
  bool WantsUnique(FuncId id, ValueId param) const { return needed_[Unique(id, param)]; }

  int64_t Run() {
    const std::vector<bool> minds = MindsLateRelease(module_);
    const std::vector<bool> updates = MayRun(module_, calls_, [&](const Inst& inst) {
      if (!IsCall(inst.op) || !module_[inst.function()].is_foreign())
        return inst.op == Opcode::kMakeUnique || inst.has(kReusing) || inst.op == Opcode::kPrint;
      const Function& callee = module_[inst.function()];
      return !callee.pure || std::ranges::any_of(callee.params(), [&](ValueId param) {
        return callee[param].convention.updated || callee[param].convention.observed;
      });
    });
    const DestructorHolders holders(module_);
    const Layouts layouts(module_);
    std::vector<std::pair<FuncId, ValueId>> tried;
    for (FuncId id : module_.functions()) {
      Function& fn = module_[id];
      for (ValueId param : fn.params()) {
        const TypeId type = fn.TypeOf(param);
        const bool is_open =
            calls_.IsPrivate(id) || (calls_.IsClosureTarget(id) && !calls_.CallSites(id).empty() &&
                                     fn.linkage == Linkage::kInternal && id != module_.main);
        if (!module_.IsReference(type) || fn[param].convention.borrowed) continue;
        if (!is_open || module_[type].is_static || module_.Is(type, TypeKind::kArray) ||
            fn[param].convention.unique || fn.no_copy || holders.Has(type) ||
            (minds[type.index] && updates[id.index])) {
          needs_.push_back(fn[param].convention.updated ? Unique(id, param) : HandedOn(id, param));
          continue;
        }
        fn[param].convention.borrowed = true;
        tried.emplace_back(id, param);
      }
    }
    for (const auto& [id, param] : tried) is_tried_.Grow(id).Grow(param) = true;
    for (FuncId id : module_.functions()) {
      if (!module_[id].is_foreign()) Describe(id, layouts);
    }
    needed_ = ReachableFrom(Digraph(size_t{2} * values_.size(), causes_), std::move(needs_));
    int64_t borrowed = 0;
    for (const auto& [id, param] : tried)
      borrowed += (module_[id][param].convention.borrowed = !needed_[HandedOn(id, param)]) ? 1 : 0;
    return borrowed;
  }

 private:
  uint32_t HandedOn(FuncId id, ValueId value) const { return 2 * values_(id, value); }
  uint32_t Unique(FuncId id, ValueId value) const { return 2 * values_(id, value) + 1; }
  void Describe(FuncId id, const Layouts& layouts) {
    const Function& fn = module_[id];
    FunctionAnalyses analyses(fn);
    const Borrows borrows(module_, fn, analyses.flow(), [](ValueId) { return true; });
    if (borrows.empty()) return;
    for (ValueId value : FindReusableCells(module_, fn, analyses, layouts))
      needs_.push_back(Unique(id, value));
    // Only direct calls can go to an owning version.
    for (ValueId param : fn.params()) {
      if (!calls_.IsPrivate(id)) causes_.push_back({Unique(id, param), HandedOn(id, param)});
    }
    fn.ForEachInst([&](const Inst& inst) {
      for (size_t i = 0; i < inst.operands.size(); ++i) {
        const ValueId operand = inst.operands[i];
        if (!module_.IsReference(fn.TypeOf(operand))) continue;
        if (IsCall(inst.op)) {
          const FuncId callee = inst.function();
          const ValueId param = module_[callee].params()[i];
          const bool is_written = module_[callee][param].convention.borrowed &&
                                  !(is_tried_.covers(callee) && is_tried_[callee].covers(param) &&
                                    is_tried_[callee][param]);
          if (!is_written) causes_.push_back({HandedOn(callee, param), HandedOn(id, operand)});
          causes_.push_back({Unique(callee, param), Unique(id, operand)});
        } else if (inst.op == Opcode::kMakeUnique) {
          needs_.push_back(Unique(id, operand));
        } else if (ConsumesOperand(module_, fn, inst, i) &&
                   !(IsApply(inst.op) && i == 0 &&
                     borrows.KindOf(operand) == Borrows::Kind::kLent &&
                     analyses.loops().Depth(inst.block.index) > 0)) {
          needs_.push_back(HandedOn(id, operand));
        } else if (Info(inst.op).gives == Gives::kPartOfFirst && i == 0) {
          causes_.push_back({Unique(id, inst.result()), Unique(id, operand)});
        }
      }
      for (const Edge& edge : inst.edges) {
        for (size_t i = 0; i < edge.args.size(); ++i) {
          const ValueId param = fn[edge.target].params[i];
          causes_.push_back({Unique(id, param), Unique(id, edge.args[i])});
          if (borrows.KindOf(param) == Borrows::Kind::kOwned)
            needs_.push_back(HandedOn(id, edge.args[i]));
        }
      }
    });
  }

  Module& module_;
  const CallGraph& calls_;
  const ValueNumbering values_;
  IdMap<FuncId, IdMap<ValueId, bool>> is_tried_;
  std::vector<uint32_t> needs_;
  std::vector<Arc> causes_;
  std::vector<bool> needed_;
};

// Sends calls that had better hand an argument over to a version that owns it.
class OwningVersions {
 public:
  OwningVersions(Module& module, const CallGraph& calls, const Borrowability& params)
      : module_(module),
        calls_(calls),
        params_(params),
        num_originals_(module.num_functions()),
        num_versions_(num_originals_) {
    const Components holding(Holdings(module));
    is_large_ = MayHold(module, [&](TypeId type) {
      return holding.IsCyclic(type.index) || module.Is(type, TypeKind::kArray);
    });
    allocates_ = MayRun(module, calls, [](const Inst& inst) {
      return inst.op == Opcode::kBlank || inst.op == Opcode::kAlloc ||
             (inst.op == Opcode::kConstruct && inst.flags == 0 && !inst.operands.empty());
    });
    const Effects effects(module);
    for (FuncId id : module.functions()) repeats_.push_back((effects.Of(id) & kDiverges) != 0);
  }

  int64_t Run() && {
    // Versions are copied from the originals as they were, so those are changed last.
    std::vector<std::pair<Inst*, FuncId>> redirections;
    for (size_t index = 0; index < module_.num_functions(); ++index)
      Visit(module_[FuncId(index)], redirections);
    for (const auto& [call, version] : redirections) call->set_function(version);
    return static_cast<int64_t>(module_.num_functions() - num_originals_);
  }

 private:
  void Visit(Function& fn, std::vector<std::pair<Inst*, FuncId>>& redirections) {
    FunctionAnalyses analyses(fn);
    std::optional<Borrows> borrows;
    std::optional<Liveness> liveness;
    IdMap<ValueId, BlockId> used_later_in(fn.num_values());
    for (BlockId block : fn.blocks()) {
      const auto is_given_up = [&](ValueId value) {
        if (!borrows) borrows.emplace(module_, fn, analyses.flow(), [](ValueId) { return true; });
        if (!liveness) liveness = analyses.ComputeLiveness();
        bool dies = borrows->KindOf(value) >= Borrows::Kind::kOwned;
        for (int depth = 0; dies && value.valid() && depth < 4;
             ++depth, value = borrows->OwnerOf(value)) {
          dies = used_later_in[value] != block && !liveness->IsLiveOut(block.index, value.index);
        }
        return dies;
      };
      for (size_t i = fn[block].insts.size(); i-- > 0;) {
        Inst& inst = fn[fn[block].insts[i]];
        std::vector<size_t> owned;
        for (size_t k = 0; IsCall(inst.op) && k < inst.operands.size(); ++k) {
          if (HadBetterOwn(fn, inst, k) && is_given_up(inst.operands[k])) owned.push_back(k);
        }
        if (!owned.empty()) redirections.emplace_back(&inst, Version(inst.function(), owned));
        ForEachUse(inst, [&](ValueId use) { used_later_in[use] = block; });
      }
    }
  }

  bool HadBetterOwn(const Function& fn, const Inst& call, size_t position) const {
    const Function& callee = module_[call.function()];
    const Value& param = callee[callee.params()[position]];
    if (callee.is_foreign() || !param.convention.borrowed || param.convention.scoped ||
        module_[param.type].is_static)
      return false;
    if (call.op == Opcode::kTailCall ||
        params_.WantsUnique(call.function(), callee.params()[position]))
      return true;
    if (!is_large_[param.type.index] || !repeats_[call.function().index]) return false;
    // A walk that allocates nothing gains only if the structure dies with it, as a new one will.
    const bool is_version = num_originals_ < module_.num_functions() &&
                            calls_.IsRecursive(call.function()) && fn.location == callee.location;
    return allocates_[call.function().index] ||
           (param.type != kAnyType &&
            (is_version || fn.DefinedBy(call.operands[position], Opcode::kCall) != nullptr));
  }

  FuncId Version(FuncId id, std::vector<size_t> owned) {
    // Past this many, there is one more, which owns all that it can.
    constexpr int kMaxVersions = 3;
    if (!versions_.contains({id, owned}) && ++num_versions_[id] > kMaxVersions) {
      owned.clear();
      for (size_t i = 0; i < module_[id].params().size(); ++i) {
        const Value& param = module_[id][module_[id].params()[i]];
        if (!param.convention.scoped && !module_[param.type].is_static) owned.push_back(i);
      }
    }
    FuncId& version = versions_[{id, owned}];
    if (version.valid()) return version;
    Function fn = CloneFunction(module_, id, "_owning");
    for (size_t position : owned) fn[fn.params()[position]].convention = {};
    return version = module_.AddFunction(std::move(fn));
  }

  Module& module_;
  const CallGraph& calls_;
  const Borrowability& params_;
  const size_t num_originals_;
  std::vector<bool> is_large_, allocates_, repeats_;
  IdMap<FuncId, int> num_versions_;
  std::map<std::pair<FuncId, std::vector<size_t>>, FuncId> versions_;
};

}  // namespace

absl::StatusOr<InferBorrowsStats> InferBorrows(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, InferBorrowsPass()));
  bool takes_references = false;
  for (FuncId id : module.functions()) {
    for (ValueId param : module[id].params())
      takes_references |= module.IsReference(module[id].TypeOf(param));
  }
  if (!takes_references) return InferBorrowsStats();
  RemoveUnreachableCode(module);
  const CallGraph calls(module);
  Borrowability params(module, calls);
  const int64_t borrowed = params.Run();
  return InferBorrowsStats{borrowed, OwningVersions(module, calls, params).Run()};
}

Pass InferBorrowsPass() {
  return DescribePass<InferBorrowsStats>(
      {.name = "infer-borrows",
       .summary = "lets functions borrow what they only look at",
       .first_stage = Stage::kBuffered,
       .last_stage = Stage::kBuffered},
      InferBorrows,
      {{"params_borrowed", &InferBorrowsStats::params_borrowed},
       {"owning_versions", &InferBorrowsStats::owning_versions}});
}

}  // namespace reclaim
