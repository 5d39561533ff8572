#include "reclaim/analysis/call_graph.h"

namespace reclaim {
namespace {

Digraph Callees(const Module& module) {
  std::vector<Arc> arcs;
  for (FuncId id : module.functions()) {
    module[id].ForEachInst([&](const Inst& inst) {
      if (IsCall(inst.op)) arcs.push_back({id.index, inst.symbol});
    });
  }
  return {module.num_functions(), arcs};
}

}  // namespace

CallGraph::CallGraph(const Module& module)
    : callees_(Callees(module)),
      components_(callees_),
      sites_(module.num_functions()),
      closure_target_(module.num_functions()),
      private_(module.num_functions()) {
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    for (BlockId block : fn.blocks()) {
      for (InstId inst : fn[block].insts) {
        if (IsCall(fn[inst].op)) sites_[fn[inst].function()].push_back({id, inst});
        if (fn[inst].op == Opcode::kClosure) closure_target_[fn[inst].function()] = true;
      }
    }
  }
  for (FuncId id : module.functions()) {
    private_[id] =
        module[id].linkage == Linkage::kInternal && id != module.main && !closure_target_[id];
  }
  for (GlobalId id : module.globals()) private_[module[id].initializer] = false;
}

std::vector<FuncId> CallGraph::BottomUp() const {
  std::vector<FuncId> order;
  for (uint32_t component = 0; component < components_.size(); ++component) {
    for (uint32_t member : components_.Members(component)) order.emplace_back(member);
  }
  return order;
}

}  // namespace reclaim
