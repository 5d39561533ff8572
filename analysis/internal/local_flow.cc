#include "reclaim/analysis/internal/local_flow.h"

#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"

namespace reclaim {

std::vector<Arc> JumpArcs(const Function& function) {
  std::vector<Arc> arcs;
  for (BlockId block : function.blocks()) {
    for (const Edge& edge : function.Edges(block)) {
      for (size_t i = 0; i < edge.args.size(); ++i)
        arcs.push_back({edge.args[i].index, function[edge.target].params[i].index});
    }
  }
  return arcs;
}

IdMap<ValueId, const Inst*> FirstReads(const Function& function) {
  IdMap<ValueId, const Inst*> first(function.num_values());
  if (!HasAny(function, {Opcode::kField})) return first;
  for (uint32_t node : DepthFirstSearch(SuccessorGraph(function), 0).preorder) {
    for (InstId id : function[BlockId(node)].insts) {
      const Inst& inst = function[id];
      if (inst.op == Opcode::kField)
        first[inst.result()] = first[inst.operands[0]] != nullptr ? first[inst.operands[0]] : &inst;
    }
  }
  return first;
}

std::vector<Arc> LoanArcs(const Module& module, const Function& function) {
  std::vector<Arc> arcs;
  function.ForEachInst([&](const Inst& inst) {
    for (size_t i = 0; i < inst.results.size(); ++i) {
      if (!module.IsReference(function.TypeOf(inst.results[i]))) continue;
      if (const ValueId owner = ProvenanceOf(module, inst, i).owner; owner.valid())
        arcs.push_back({owner.index, inst.results[i].index});
    }
  });
  return arcs;
}

}  // namespace reclaim
