#include "reclaim/transforms/prune_signatures.h"

#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/numbering.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/edit.h"

namespace reclaim {
namespace {

// Nodes are values, and then the results of functions. An arc leads to what its source needs.
class Pruner {
 public:
  explicit Pruner(Module& module)
      : module_(module),
        calls_(module),
        effects_(module),
        values_(module),
        results_(module, values_) {}

  PruneSignaturesStats Run() && {
    is_removable_.resize(results_.end());
    for (FuncId id : module_.functions()) Describe(id);
    live_ = ReachableFrom(Digraph(results_.end(), needs_), std::move(roots_));
    IdMap<FuncId, ValueList> params(module_.num_functions());
    for (FuncId id : module_.functions()) params[id] = module_[id].params();
    for (FuncId id : module_.functions()) {
      Function& fn = module_[id];
      RemoveInstructions(fn, [&](const Inst& inst) {
        return inst.results.size() == 1 && is_removable_[values_(id, inst.result())] &&
               !live_[values_(id, inst.result())];
      });
      RemoveBlockParams(fn, [&](ValueId param) { return !live_[values_(id, param)]; });
      fn.ForEachInst([&](Inst& inst) {
        const FuncId callee = inst.function();
        if (inst.op == Opcode::kReturn)
          Filter(inst.operands, [&](size_t i) { return results_(id, i); });
        if (!IsCall(inst.op)) return;
        Filter(inst.operands, [&](size_t i) { return values_(callee, params[callee][i]); });
        Filter(inst.results, [&](size_t i) { return results_(callee, i); });
      });
      stats_.results_removed += Filter(fn.results, [&](size_t i) { return results_(id, i); });
      stats_.params_removed +=
          Filter(fn[Function::kEntry].params, [&](size_t i) { return values_(id, params[id][i]); });
    }
    return stats_;
  }

 private:
  void Describe(FuncId id) {
    const Function& fn = module_[id];
    const bool is_fixed = !calls_.IsPrivate(id) || calls_.CallSites(id).empty();
    for (ValueId param : fn.params()) {
      if (is_fixed) roots_.push_back(values_(id, param));
    }
    for (uint32_t i = 0; is_fixed && i < fn.results.size(); ++i) roots_.push_back(results_(id, i));
    fn.ForEachInst([&](const Inst& inst) {
      const bool calls_body = IsCall(inst.op) && !module_[inst.function()].is_foreign();
      const bool is_removable =
          !calls_body && inst.results.size() == 1 && effects_.IsRemovable(fn, inst);
      if (is_removable) is_removable_[values_(id, inst.result())] = true;
      for (uint32_t i = 0; i < inst.operands.size(); ++i) {
        const uint32_t operand = values_(id, inst.operands[i]);
        if (calls_body) {
          needs_.push_back(
              {values_(inst.function(), module_[inst.function()].params()[i]), operand});
        } else if (inst.op == Opcode::kReturn || is_removable) {
          needs_.push_back({is_removable ? values_(id, inst.result()) : results_(id, i), operand});
        } else {
          roots_.push_back(operand);
        }
      }
      for (const Edge& edge : inst.edges) {
        for (size_t i = 0; i < edge.args.size(); ++i)
          needs_.push_back({values_(id, fn[edge.target].params[i]), values_(id, edge.args[i])});
      }
      DescribeResults(id, inst);
    });
  }

  void DescribeResults(FuncId id, const Inst& inst) {
    for (uint32_t i = 0; inst.op == Opcode::kCall && i < inst.results.size(); ++i)
      needs_.push_back({values_(id, inst.results[i]), results_(inst.function(), i)});
    // Both sides of a tail call keep the same results.
    for (uint32_t i = 0; IsTail(inst.op) && i < module_[id].results.size(); ++i) {
      if (inst.op == Opcode::kTailApply) {
        roots_.push_back(results_(id, i));
        continue;
      }
      needs_.push_back({results_(id, i), results_(inst.function(), i)});
      needs_.push_back({needs_.back().to, needs_.back().from});
    }
  }

  // Keeps the elements whose node is live, and returns how many went.
  template <typename List, typename Node>
  int64_t Filter(List& list, Node node) const {
    List kept;
    for (size_t i = 0; i < list.size(); ++i) {
      if (live_[node(i)]) kept.push_back(list[i]);
    }
    return std::ssize(std::exchange(list, kept)) - std::ssize(kept);
  }

  Module& module_;
  const CallGraph calls_;
  const Effects effects_;
  const ValueNumbering values_;
  const ResultNumbering results_;
  std::vector<Arc> needs_;
  std::vector<uint32_t> roots_;
  std::vector<bool> is_removable_, live_;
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
