#include "reclaim/analysis/redundant_params.h"

#include <utility>
#include <vector>

#include "reclaim/analysis/value_roots.h"

namespace reclaim {
std::vector<std::pair<ValueId, ValueId>> FindRedundantParams(const Function& function) {
  std::vector<Arc> flows;
  for (BlockId block : function.blocks()) {
    for (const Edge& edge : function.Edges(block)) {
      for (size_t i = 0; i < edge.args.size(); ++i)
        flows.push_back({edge.args[i].index, function[edge.target].params[i].index});
    }
  }
  std::vector<std::pair<ValueId, ValueId>> redundant;
  if (flows.empty()) return redundant;
  const std::vector<uint32_t> roots = FindValueRoots(function.num_values(), std::move(flows));
  for (ValueId value : function.values()) {
    if (roots[value.index] != value.index) redundant.emplace_back(value, roots[value.index]);
  }
  return redundant;
}

}  // namespace reclaim
