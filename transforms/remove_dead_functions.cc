#include "reclaim/transforms/remove_dead_functions.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "reclaim/base/digraph.h"
#include "reclaim/base/status.h"

namespace reclaim {
absl::StatusOr<RemoveDeadFunctionsStats> RemoveDeadFunctions(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, RemoveDeadFunctionsPass()));
  std::vector<uint32_t> roots;
  std::vector<Arc> references;
  for (FuncId id : module.functions()) {
    if (id == module.main || module[id].linkage == Linkage::kExported) roots.push_back(id.index);
    module[id].ForEachInst([&](const Inst& inst) {
      if (Info(inst.op).immediate == Immediate::kFunction)
        references.push_back({id.index, inst.function().index});
    });
  }
  if (roots.empty()) return RemoveDeadFunctionsStats();
  for (GlobalId id : module.globals()) roots.push_back(module[id].initializer.index);
  const Digraph graph(module.num_functions(), references);
  std::vector<bool> kept = ReachableFrom(graph, roots);
  // A guarantee is proved even if nothing calls its function, in one version at least.
  std::set<Location> promised;
  const size_t reached_anyway = roots.size();
  for (const bool is_kept : {true, false}) {
    for (FuncId id : module.functions()) {
      const Function& fn = module[id];
      if (kept[id.index] != is_kept || fn.is_foreign() || !(fn.no_alloc || fn.no_copy)) continue;
      if (promised.insert(fn.location).second && !is_kept) roots.push_back(id.index);
    }
  }
  if (roots.size() > reached_anyway) kept = ReachableFrom(graph, std::move(roots));
  module.KeepFunctions(kept);
  return RemoveDeadFunctionsStats{std::count(kept.begin(), kept.end(), false)};
}

Pass RemoveDeadFunctionsPass() {
  return DescribePass<RemoveDeadFunctionsStats>(
      {.name = "remove-dead-functions",
       .summary = "drops functions that nothing reaches",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kExplicit},
      RemoveDeadFunctions, {{"functions_removed", &RemoveDeadFunctionsStats::functions_removed}});
}

}  // namespace reclaim
