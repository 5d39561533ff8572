#include "reclaim/analysis/redundant_params.h"

#include <utility>
#include <vector>

#include "reclaim/analysis/internal/local_flow.h"
#include "reclaim/analysis/value_roots.h"

namespace reclaim {
std::vector<std::pair<ValueId, ValueId>> FindRedundantParams(const Function& function) {
  std::vector<Arc> flows = JumpArcs(function);
  std::vector<std::pair<ValueId, ValueId>> redundant;
  if (flows.empty()) return redundant;
  const std::vector<uint32_t> roots = FindValueRoots(function.num_values(), std::move(flows));
  for (ValueId value : function.values()) {
    if (roots[value.index] != value.index) redundant.emplace_back(value, roots[value.index]);
  }
  return redundant;
}

}  // namespace reclaim
