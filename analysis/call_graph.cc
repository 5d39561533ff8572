#include "reclaim/analysis/call_graph.h"

namespace reclaim {
CallGraph::CallGraph(const Module& module)
    : components_(callees_),
      closure_target_(module.num_functions()),
      private_(module.num_functions()) {
  std::vector<Arc> arcs;
  std::vector<InstId> calls;
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    for (BlockId block : fn.blocks()) {
      for (InstId inst : fn[block].insts) {
        if (fn[inst].op == Opcode::kClosure) closure_target_[fn[inst].function()] = true;
        if (!IsCall(fn[inst].op)) continue;
        arcs.push_back({id.index, fn[inst].function().index});
        calls.push_back(inst);
      }
    }
    private_[id] = fn.linkage == Linkage::kInternal && id != module.main;
  }
  callees_ = Digraph(module.num_functions(), arcs);
  components_ = Components(callees_);
  callers_ = callees_.Reversed();
  sites_.resize(calls.size());
  std::vector<uint32_t> seen(module.num_functions());
  for (size_t i = 0; i < arcs.size(); ++i)
    sites_[callers_.ArcIndex(arcs[i].to, seen[arcs[i].to]++)] = {FuncId(arcs[i].from), calls[i]};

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
