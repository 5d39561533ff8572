#include "reclaim/analysis/function_analyses.h"

#include "reclaim/ir/edit.h"

namespace reclaim {
const ControlFlow& FunctionAnalyses::flow() {
  return flow_ ? *flow_ : flow_.emplace(SuccessorGraph(function_), Function::kEntry.index);
}

const Dominance& FunctionAnalyses::dominance() {
  return dominance_ ? *dominance_ : dominance_.emplace(flow());
}

const Loops& FunctionAnalyses::loops() { return loops_ ? *loops_ : loops_.emplace(flow()); }

void FunctionAnalyses::Invalidate() {
  flow_.reset();
  dominance_.reset();
  loops_.reset();
}

Liveness FunctionAnalyses::ComputeLiveness() {
  ValueFacts facts{function_.num_values()};
  for (uint32_t node : flow().reverse_postorder()) {
    const Block& block = function_[BlockId(node)];
    for (ValueId param : block.params) facts.definitions.push_back({node, param.index});
    for (InstId id : block.insts) {
      ForEachUse(function_[id], [&](ValueId use) { facts.uses.push_back({node, use.index}); });
      for (ValueId result : function_[id].results)
        facts.definitions.push_back({node, result.index});
    }
  }
  return {flow(), loops(), facts};
}

}  // namespace reclaim
