#include "reclaim/transforms/prune_signatures.h"

#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/value_flow.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"

namespace reclaim {
namespace {

class Pruner {
 public:
  explicit Pruner(Module& module)
      : module_(module), effects_(module), flow_(module, [](TypeId) { return true; }) {}

  PruneSignaturesStats Run() && {
    FindLive();
    IdMap<FuncId, ValueList> params(module_.num_functions());
    for (FuncId id : module_.functions()) params[id] = module_[id].params();
    for (FuncId id : module_.functions()) {
      Function& fn = module_[id];
      RemoveInstructions(fn, [&](const Inst& inst) {
        return inst.results.size() == 1 && is_removable_[flow_.Node(id, inst.result())] &&
               !live_.Has(flow_.Node(id, inst.result()));
      });
      RemoveBlockParams(fn, [&](ValueId param) { return !live_.Has(flow_.Node(id, param)); });
      fn.ForEachInst([&](Inst& inst) {
        const FuncId callee = inst.function();
        if (inst.op == Opcode::kReturn)
          Filter(inst.operands, [&](size_t i) { return flow_.ResultNode(id, i); });
        if (!IsCall(inst.op)) return;
        Filter(inst.operands, [&](size_t i) { return flow_.Node(callee, params[callee][i]); });
        Filter(inst.results, [&](size_t i) { return flow_.ResultNode(callee, i); });
      });
      stats_.results_removed +=
          Filter(fn.results, [&](size_t i) { return flow_.ResultNode(id, i); });
      stats_.params_removed += Filter(fn[Function::kEntry].params,
                                      [&](size_t i) { return flow_.Node(id, params[id][i]); });
    }
    return stats_;
  }

 private:
  void FindLive() {
    const CallGraph calls(module_);
    std::vector<uint32_t> fixed;
    is_removable_.resize(flow_.values().size());
    for (FuncId id : module_.functions()) {
      const Function& fn = module_[id];
      fn.ForEachInst([&](const Inst& inst) {
        const bool calls_body = IsCall(inst.op) && !module_[inst.function()].is_foreign();
        if (inst.results.size() == 1 && !calls_body)
          is_removable_[flow_.Node(id, inst.result())] = effects_.IsRemovable(fn, inst);
      });
      if (calls.IsPrivate(id) && !calls.CallSites(id).empty()) continue;
      for (ValueId param : fn.params()) fixed.push_back(flow_.Node(id, param));
      for (size_t i = 0; i < fn.results.size(); ++i) fixed.push_back(flow_.ResultNode(id, i));
    }
    live_ = FlowMarks(flow_.graph(), [&](const FlowMove& move) { return Need(move); }, fixed);
  }

  FlowMarks::Rule Need(const FlowMove& move) const {
    const Inst* inst = flow_.InstOf(move);
    if (inst == nullptr) return FlowMarks::kIgnore;
    // Both sides of a tail call keep the same results.
    if (IsTail(inst->op) && flow_.graph().IsResultNode(move.to))
      return move.kind == FlowMove::Kind::kResult ? FlowMarks::kBackward | FlowMarks::kForward
                                                  : FlowMarks::kMarkTo;
    if (move.kind == FlowMove::Kind::kJump || move.crosses_call()) return FlowMarks::kBackward;
    if (!flow_.OperandOf(move).valid()) return FlowMarks::kIgnore;
    const bool is_removable =
        inst->results.size() == 1 &&
        is_removable_[flow_.Node(ValueFlow::FunctionOf(move), inst->result())];
    return is_removable ? FlowMarks::kBackward : FlowMarks::kMarkFrom;
  }

  // Keeps the elements whose node is live, and returns how many went.
  template <typename List, typename Node>
  int64_t Filter(List& list, Node node) const {
    List kept;
    for (size_t i = 0; i < list.size(); ++i) {
      if (live_.Has(node(i))) kept.push_back(list[i]);
    }
    return std::ssize(std::exchange(list, kept)) - std::ssize(kept);
  }

  Module& module_;
  const Effects effects_;
  const ValueFlow flow_;
  std::vector<bool> is_removable_;
  FlowMarks live_;
  PruneSignaturesStats stats_;
};

}  // namespace

absl::StatusOr<PruneSignaturesStats> PruneSignatures(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, PruneSignaturesPass()));
  RemoveUnreachableCode(module);
  return Pruner(module).Run();
}

Pass PruneSignaturesPass() {
  return DescribePass<PruneSignaturesStats>(
      {.name = "prune-signatures",
       .summary = "drops parameters and results that nothing needs",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      PruneSignatures,
      {{"params_removed", &PruneSignaturesStats::params_removed},
       {"results_removed", &PruneSignaturesStats::results_removed}});
}

}  // namespace reclaim
