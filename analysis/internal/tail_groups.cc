#include "reclaim/analysis/internal/tail_groups.h"

#include "reclaim/ir/edit.h"

namespace reclaim {
TailGroups::TailGroups(const Module& module)
    : module_(module), num_functions_(module.num_functions()) {
  std::vector<Arc> arcs;
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    fn.ForEachInst([&](const Inst& inst) {
      if (IsTail(inst.op)) arcs.push_back({id.index, TargetOf(id, inst)});
      if (inst.op == Opcode::kClosure && !module.target.fixed_layouts)
        arcs.push_back({NodeOf(fn.TypeOf(inst.result())), inst.function().index});
    });
  }
  components_.emplace(Digraph(num_functions_ + module.num_types(), arcs));
}

uint32_t TailGroups::TargetOf(FuncId caller, const Inst& inst) const {
  return IsCall(inst.op) ? inst.function().index : NodeOf(module_[caller].TypeOf(inst.operands[0]));
}

bool TailGroups::IsOnCycle(FuncId caller, const Inst& inst) const {
  return GroupOf(caller) == components_->Of(TargetOf(caller, inst));
}

std::vector<bool> TailGroups::FindLargeGroups() const {
  std::vector<bool> is_large(num_functions_);
  for (uint32_t group = 0; group < components_->size(); ++group) {
    if (components_->Members(group).size() == 1) continue;
    const std::vector<FuncId> members = Members(group);
    size_t params = 0, instructions = 0;
    for (FuncId id : members) {
      params += module_[id].params().size();
      instructions += CountInstructions(module_[id]);
    }
    for (FuncId id : members)
      is_large[id.index] = members.size() > kMaxMerged ||
                           (members.size() > 1 &&
                            (params > kMaxMergedParams || instructions > kMaxMergedInstructions));
  }
  return is_large;
}

std::vector<FuncId> TailGroups::Members(uint32_t group) const {
  std::vector<FuncId> members;
  for (uint32_t node : components_->Members(group)) {
    if (node < num_functions_) members.emplace_back(node);
  }
  return members;
}

}  // namespace reclaim
