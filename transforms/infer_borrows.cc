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
#include "reclaim/analysis/value_flow.h"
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

// Which parameters can be borrowed. Two facts flow back from uses: that a value is handed on, and
// that it should be unique. The second reaches the object that the value was read from.
class Borrowability {
 public:
  Borrowability(Module& module, const CallGraph& calls)
      : module_(module), calls_(calls), flow_(module), is_tried_(flow_.values().size()) {}

  // Whether the parameter would gain from being unique.
  bool WantsUnique(FuncId id, ValueId param) const { return unique_.Has(flow_.Node(id, param)); }

  int64_t Run(Remarks* remarks) {
    const std::vector<bool> minds = MindsLateRelease(module_);
    const std::vector<bool> updates = MayRun(module_, calls_, [&](const Inst& inst) {
      if (!IsCall(inst.op) || !module_[inst.function()].is_foreign())
        return HasTrait(inst.op, kIsUpdate) || inst.has(kReusing) || inst.op == Opcode::kPrint;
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
          handed_on_.push_back(flow_.Node(id, param));
          continue;
        }
        fn[param].convention.borrowed = true;
        tried.emplace_back(id, param);
      }
    }
    for (const auto& [id, param] : tried) is_tried_[flow_.Node(id, param)] = true;
    for (FuncId id : module_.functions()) {
      if (!module_[id].is_foreign() && !flow_.MovesIn(id).empty()) FindNeeds(id, layouts, remarks);
    }
    unique_ = FlowMarks(
        flow_.graph(), [&](const FlowMove& move) { return UniquenessRule(move); }, reusable_);
    // Only direct calls can go to an owning version.
    for (const auto& [id, param] : tried) {
      if (!calls_.IsPrivate(id) && WantsUnique(id, param))
        handed_on_.push_back(flow_.Node(id, param));
    }
    const auto to_callers = [&](const FlowMove& move) {
      const bool is_open = move.kind == FlowMove::Kind::kArgument &&
                           (is_tried_[move.to] || !flow_.ParameterOf(move)->convention.borrowed);
      return is_open ? FlowMarks::kBackward : FlowMarks::kIgnore;
    };
    const FlowMarks owned(flow_.graph(), to_callers, handed_on_);
    int64_t borrowed = 0;
    for (const auto& [id, param] : tried)
      borrowed +=
          (module_[id][param].convention.borrowed = !owned.Has(flow_.Node(id, param))) ? 1 : 0;
    return borrowed;
  }

 private:
  FlowMarks::Rule UniquenessRule(const FlowMove& move) const {
    if (!flow_.OperandOf(move).valid()) return FlowMarks::kIgnore;
    if (move.kind == FlowMove::Kind::kJump || move.kind == FlowMove::Kind::kArgument)
      return FlowMarks::kBackward;
    const Inst& inst = *flow_.InstOf(move);
    const Value* param = flow_.ParameterOf(move);
    if ((HasTrait(inst.op, kIsUpdate) && move.site.operand == 0) ||
        (param != nullptr && param->convention.updated))
      return FlowMarks::kMarkFrom;
    return Info(inst.op).gives == Gives::kPartOfFirst && move.site.operand == 0
               ? FlowMarks::kBackward
               : FlowMarks::kIgnore;
  }

  void FindNeeds(FuncId id, const Layouts& layouts, Remarks* remarks) {
    const Function& fn = module_[id];
    FunctionAnalyses analyses(fn);
    const Borrows borrows(module_, fn, analyses.flow(), [](ValueId) { return true; });
    for (ValueId value : FindReusableCells(module_, fn, analyses, layouts, remarks))
      reusable_.push_back(flow_.Node(id, value));
    const auto hands_on = [&](const FlowMove& move, ValueId operand) {
      if (move.kind == FlowMove::Kind::kJump)
        return borrows.KindOf(flow_.Local(move, move.to)) == Borrows::Kind::kOwned;
      // What an update needs is that the value be unique, and a callee answers for itself.
      if (move.kind == FlowMove::Kind::kArgument || UniquenessRule(move) == FlowMarks::kMarkFrom)
        return false;
      const Inst& inst = *flow_.InstOf(move);
      // A closure that is applied in a loop must be retained in any case.
      const bool is_repeated = IsApply(inst.op) && move.site.operand == 0 &&
                               borrows.KindOf(operand) == Borrows::Kind::kLent &&
                               analyses.loops().Depth(inst.block.index) > 0;
      return !is_repeated && ConsumesOperand(module_, fn, inst, move.site.operand);
    };
    for (const FlowMove& move : flow_.MovesIn(id)) {
      if (const ValueId operand = flow_.OperandOf(move); operand.valid() && hands_on(move, operand))
        handed_on_.push_back(move.from);
    }
  }

  Module& module_;
  const CallGraph& calls_;
  const ValueFlow flow_;
  std::vector<bool> is_tried_;
  std::vector<uint32_t> handed_on_, reusable_;
  FlowMarks unique_;
};

// Sends calls that had better hand an argument over to a version that owns it.
class OwningVersions {
 public:
  OwningVersions(Module& module, const CallGraph& calls, const Borrowability& params,
                 Remarks* remarks)
      : module_(module),
        calls_(calls),
        params_(params),
        remarks_(remarks),
        num_originals_(module.num_functions()),
        num_versions_(num_originals_) {
    const Components holding(Holdings(module));
    is_large_ = MayHold(module, [&](TypeId type) {
      return holding.IsCyclic(type.index) || module.Is(type, TypeKind::kArray);
    });
    allocates_ = MayRun(module, calls, [](const Inst& inst) {
      return inst.op == Opcode::kBlank || inst.op == Opcode::kResize || inst.op == Opcode::kAlloc ||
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
    // To own what threads share would cost atomic operations at each cell.
    if (!is_large_[param.type.index] || !repeats_[call.function().index] || module_.target.threads)
      return false;
    // A walk that allocates nothing gains only if the structure dies with it, as a new one will.
    const bool is_version = num_originals_ < module_.num_functions() &&
                            calls_.IsRecursive(call.function()) && fn.location == callee.location;
    return allocates_[call.function().index] ||
           (param.type != kAnyType &&
            (is_version || fn.DefinedBy(call.operands[position], Opcode::kCall) != nullptr));
  }

  FuncId Version(FuncId id, std::vector<size_t> owned) {
    // There could be one for each set of parameters. Past this many, one more owns all that it can.
    constexpr int kMaxVersions = 3;
    if (!versions_.contains({id, owned}) && ++num_versions_[id] > kMaxVersions) {
      SayLimit(remarks_, module_[id].location, module_.Describe(id), " has ", kMaxVersions,
               " owning versions, so further callers lend it nothing");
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
  Remarks* remarks_;
  const size_t num_originals_;
  std::vector<bool> is_large_, allocates_, repeats_;
  IdMap<FuncId, int> num_versions_;
  std::map<std::pair<FuncId, std::vector<size_t>>, FuncId> versions_;
};

absl::StatusOr<InferBorrowsStats> RunWithRemarks(Module& module, Remarks* remarks) {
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
  const int64_t borrowed = params.Run(remarks);
  return InferBorrowsStats{borrowed, OwningVersions(module, calls, params, remarks).Run()};
}

}  // namespace

absl::StatusOr<InferBorrowsStats> InferBorrows(Module& module) {
  return RunWithRemarks(module, nullptr);
}

Pass InferBorrowsPass() {
  return DescribePass<InferBorrowsStats>(
      {.name = "infer-borrows",
       .summary = "lets functions borrow what they only look at",
       .first_stage = Stage::kBuffered,
       .last_stage = Stage::kBuffered},
      RunWithRemarks,
      {{"params_borrowed", &InferBorrowsStats::params_borrowed},
       {"owning_versions", &InferBorrowsStats::owning_versions}});
}

}  // namespace reclaim
