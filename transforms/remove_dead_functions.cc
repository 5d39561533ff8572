#include "reclaim/transforms/remove_dead_functions.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "reclaim/base/digraph.h"
#include "reclaim/base/status.h"

namespace reclaim {
absl::StatusOr<RemoveDeadFunctionsStats> RemoveDeadFunctions(Module& module) {
  RECLAIM_RETURN_IF_ERROR(
      RequireStage(module, "remove-dead-functions", Stage::kClosed, Stage::kExplicit));
  std::vector<uint32_t> roots;
  std::vector<Arc> references;
  for (FuncId id : module.functions()) {
    if (id == module.main || module[id].linkage == Linkage::kExported) roots.push_back(id.index);
    module[id].ForEachInst([&](const Inst& inst) {
      if (Info(inst.op).immediate == Immediate::kFunction)
        references.push_back({id.index, inst.symbol});
    });
  }
  if (roots.empty()) return RemoveDeadFunctionsStats();
  for (GlobalId id : module.globals()) roots.push_back(module[id].initializer.index);
  const std::vector<bool> kept =
      ReachableFrom(Digraph(module.num_functions(), references), std::move(roots));
  module.KeepFunctions(kept);
  return RemoveDeadFunctionsStats{std::count(kept.begin(), kept.end(), false)};
}

}  // namespace reclaim
