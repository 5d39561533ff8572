#include "reclaim/transforms/pointer_signatures.h"

#include <deque>
#include <utility>
#include <vector>

#include "reclaim/analysis/internal/local_flow.h"
#include "reclaim/analysis/redundant_params.h"
#include "reclaim/analysis/value_roots.h"
#include "reclaim/base/disjoint_sets.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"

namespace reclaim {
namespace {

class Inference {
 public:
  Inference(Module& module, const CallGraph& calls, absl::FunctionRef<bool(FuncId, ValueId)> chosen,
            absl::FunctionRef<bool(FuncId, size_t)> chosen_result)
      : module_(module),
        calls_(calls),
        chosen_(chosen),
        chosen_result_(chosen_result),
        returned_param_(module.num_functions()),
        queued_(module.num_functions()) {}

  void Run() && {
    const std::vector<FuncId> order = calls_.BottomUp();
    for (FuncId id : order) Prepare(id);
    for (FuncId id : order) {
      for (const CallGraph::Site& site : calls_.CallSites(id)) {
        if (module_[site.caller][site.inst].op != Opcode::kTailCall) continue;
        for (FuncId end : {id, site.caller}) {
          for (Result& result : module_[end].results) result.borrowed_from = -1;
        }
      }
    }
    for (uint32_t component = 0; component < calls_.components().size(); ++component) {
      for (uint32_t member : calls_.components().Members(component)) Enqueue(FuncId(member));
      Drain();
      // What is still open never returns.
      for (uint32_t member : calls_.components().Members(component)) {
        for (Result& result : module_[FuncId(member)].results) {
          if (result.borrowed_from != kOpen) continue;
          result.borrowed_from = -1;
          Changed(FuncId(member));
        }
      }
      Drain();
    }
  }

 private:
  // Of a result, while only recursive calls have been seen to return.
  static constexpr int kOpen = -2;

  void Prepare(FuncId id) {
    Function& fn = module_[id];
    if (fn.is_foreign()) return;
    ForwardArguments(id);
    IdMap<ValueId, int> position(fn.num_values(), -1);
    for (int i = 0; i < std::ssize(fn.params()); ++i) {
      if (!chosen_(id, fn.params()[i])) continue;
      fn[fn.params()[i]].convention.borrowed = true;
      position[fn.params()[i]] = i;
    }
    returned_param_[id].assign(fn.results.size(), kOpen);
    fn.ForEachInst([&](const Inst& inst) {
      if (inst.op != Opcode::kReturn && !IsTail(inst.op)) return;
      for (size_t i = 0; i < fn.results.size(); ++i) {
        int& known = returned_param_[id][i];
        const int here = inst.op == Opcode::kReturn ? position[inst.operands[i]] : -1;
        known = known == kOpen || known == here ? here : -1;
      }
    });
    for (size_t i = 0; i < fn.results.size(); ++i) {
      if (chosen_result_(id, i)) fn.results[i].borrowed_from = kOpen;
    }
  }

  void ForwardArguments(FuncId id) {
    Function& fn = module_[id];
    Substitution arguments;
    bool any = false;
    fn.ForEachInst([&](const Inst& inst) {
      if (inst.op != Opcode::kCall) return;
      const std::vector<int>& returned = returned_param_[inst.function()];
      for (size_t i = 0; i < returned.size(); ++i) {
        if (returned[i] < 0) continue;
        arguments.Set(inst.results[i], inst.operands[returned[i]]);
        any = true;
      }
    });
    if (!any) return;
    arguments.Apply(fn);
    auto redundant = FindRedundantParams(fn);
    std::erase_if(redundant, [&](const auto& entry) { return !chosen_(id, entry.first); });
    ReplaceBlockParams(fn, redundant);
  }

  void Enqueue(FuncId id) {
    if (!std::exchange(queued_[id], true)) queue_.push_back(id);
  }
  void Changed(FuncId id) {
    for (const CallGraph::Site& site : calls_.CallSites(id)) {
      if (calls_.InSameComponent(id, site.caller)) Enqueue(site.caller);
    }
  }
  void Drain() {
    for (; !queue_.empty(); queue_.pop_front()) {
      queued_[queue_.front()] = false;
      if (!module_[queue_.front()].is_foreign()) Solve(queue_.front());
    }
  }

  // The roots of one function. Those that meet in a block parameter are owned or borrowed together.
  struct Roots {
    std::vector<uint32_t> root;
    DisjointSets groups;
    std::vector<uint32_t> owned;
    std::vector<bool> is_open;
  };

  Roots FindRoots(FuncId id) {
    const Function& fn = module_[id];
    Roots roots{{}, DisjointSets(fn.num_values()), {}, std::vector<bool>(fn.num_values())};
    std::vector<Arc> flows;
    fn.ForEachInst([&](const Inst& inst) {
      for (size_t i = 0; i < inst.results.size(); ++i) {
        const ValueId result = inst.results[i];
        if (!chosen_(id, result)) continue;
        const Provenance from = ProvenanceOf(module_, inst, i);
        roots.is_open[result.index] =
            inst.op == Opcode::kUndef ||
            (IsCall(inst.op) && module_[inst.function()].results[i].borrowed_from == kOpen);
        if (from.gives == Gives::kPartOfFirst) flows.push_back({from.owner.index, result.index});
        if (from.gives == Gives::kOwned && !roots.is_open[result.index])
          roots.owned.push_back(result.index);
      }
      for (size_t i = 0; i < inst.operands.size(); ++i) {
        if (inst.op == Opcode::kReturn || !chosen_(id, inst.operands[i])) continue;
        if (ConsumesOperand(module_, fn, inst, i)) roots.owned.push_back(inst.operands[i].index);
      }
    });
    for (const Arc& jump : JumpArcs(fn)) {
      if (chosen_(id, ValueId(jump.from))) flows.push_back(jump);
    }
    for (const Arc& flow : flows) roots.groups.MergeInto(flow.to, flow.from);
    std::erase_if(flows, [&](const Arc& flow) {
      return roots.is_open[flow.from] && fn.DefinedBy(ValueId(flow.from), Opcode::kCall) != nullptr;
    });
    roots.root = FindValueRoots(fn.num_values(), std::move(flows));
    return roots;
  }

  void Solve(FuncId id) {
    Function& fn = module_[id];
    Roots roots = FindRoots(id);
    std::vector<bool> is_owned(fn.num_values());
    IdMap<ValueId, int> position(fn.num_values(), -1);
    for (int i = 0; i < std::ssize(fn.params()); ++i) {
      position[fn.params()[i]] = i;
      if (!fn[fn.params()[i]].convention.borrowed) roots.owned.push_back(fn.params()[i].index);
    }
    const auto own = [&](uint32_t value) { is_owned[roots.groups.Find(value)] = true; };
    const auto owned = [&](ValueId value) { return is_owned[roots.groups.Find(value.index)]; };
    for (uint32_t value : roots.owned) own(value);

    bool changed = false;
    fn.ForEachInst([&](const Inst& inst) {
      for (size_t i = 0; inst.op == Opcode::kReturn && i < inst.operands.size(); ++i) {
        const ValueId value = inst.operands[i], root(roots.root[value.index]);
        if (!chosen_(id, value) || roots.is_open[root.index]) continue;
        int& from = fn.results[i].borrowed_from;
        const int here = owned(value) ? -1 : position[root];
        const int merged = from == kOpen || from == here ? here : -1;
        changed |= std::exchange(from, merged) != merged;
        if (merged == -1) own(value.index);
      }
    });
    for (ValueId param : fn.params()) {
      if (chosen_(id, param) && owned(param))
        changed |= std::exchange(fn[param].convention.borrowed, false);
    }
    // A tail call cannot borrow what the frame owns.
    fn.ForEachInst([&](const Inst& inst) {
      for (size_t i = 0; inst.op == Opcode::kTailCall && i < inst.operands.size(); ++i) {
        Function& callee = module_[inst.function()];
        if (!chosen_(id, inst.operands[i]) || !owned(inst.operands[i]) || callee.is_foreign())
          continue;
        if (!std::exchange(callee[callee.params()[i]].convention.borrowed, false)) continue;
        Enqueue(inst.function());
        Changed(inst.function());
      }
    });
    if (!changed) return;
    Enqueue(id);
    Changed(id);
  }

  Module& module_;
  const CallGraph& calls_;
  absl::FunctionRef<bool(FuncId, ValueId)> chosen_;
  absl::FunctionRef<bool(FuncId, size_t)> chosen_result_;
  IdMap<FuncId, std::vector<int>> returned_param_;
  IdMap<FuncId, bool> queued_;
  std::deque<FuncId> queue_;
};

}  // namespace

void InferPointerSignatures(Module& module, const CallGraph& calls,
                            absl::FunctionRef<bool(FuncId, ValueId)> chosen,
                            absl::FunctionRef<bool(FuncId, size_t)> chosen_result) {
  Inference(module, calls, chosen, chosen_result).Run();
}

}  // namespace reclaim
