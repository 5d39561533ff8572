#include "reclaim/analysis/scopes.h"

#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

Digraph References(const Module& module, const BlockNumbering& nodes) {
  std::vector<Arc> arcs;
  for (FuncId id : module.functions()) {
    if (!module[id].parent.valid()) arcs.push_back({nodes.size(), nodes(id, Function::kEntry)});
    module[id].ForEachInst([&](const Inst& inst) {
      const uint32_t node = nodes(id, inst.block);
      if (Info(inst.op).immediate == Immediate::kFunction && inst.op != Opcode::kDefine) {
        arcs.push_back({node, nodes(inst.function(), Function::kEntry)});
      }
      for (const Edge& edge : inst.edges) arcs.push_back({node, nodes(id, edge.target)});
    });
  }
  return {nodes.size() + 1, arcs};
}

ValueFacts Facts(const Module& module, const BlockNumbering& nodes, const ValueNumbering& values) {
  ValueFacts facts{values.size()};
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    for (BlockId block : fn.blocks()) {
      const uint32_t node = nodes(id, block);
      for (ValueId param : fn[block].params) facts.definitions.push_back({node, values(id, param)});
      for (InstId inst_id : fn[block].insts) {
        const Inst& inst = fn[inst_id];
        if (inst.op == Opcode::kOuter)
          facts.uses.push_back({node, values(AsOuter(inst).function, AsOuter(inst).value)});
        ForEachUse(inst, [&](ValueId use) { facts.uses.push_back({node, values(id, use)}); });
        for (ValueId result : inst.results) facts.definitions.push_back({node, values(id, result)});
      }
    }
  }
  return facts;
}

}  // namespace

Scopes::Scopes(const Module& module)
    : nodes_(module),
      values_(module),
      references_(References(module, nodes_), nodes_.size()),
      free_variables_(references_, Facts(module, nodes_, values_)) {}

Nesting Scopes::ComputeNesting() const {
  return {references_, free_variables_, [&](uint32_t node) {
            const auto [function, block] = nodes_.Locate(node);
            return block == Function::kEntry ? kNoNode : nodes_(function, Function::kEntry);
          }};
}

std::vector<Scopes::Variable> Scopes::Captures(FuncId function) const {
  std::vector<Variable> captures;
  for (uint32_t number : free_variables_.Of(nodes_(function, Function::kEntry))) {
    const auto [owner, value] = values_.Locate(number);
    captures.push_back({owner, value});
  }
  return captures;
}

}  // namespace reclaim
