#include "reclaim/analysis/internal/frequencies.h"

#include <algorithm>
#include <cmath>

#include "reclaim/analysis/function_analyses.h"

namespace reclaim {
namespace {

constexpr double kOften = Frequencies::kRounds * Frequencies::kRounds, kMost = 1e12;

// For each component of the call graph, how often it is entered other than by a direct call.
std::vector<double> Entries(const Module& module, const CallGraph& calls) {
  IdMap<FuncId, bool> starts(module.num_functions());
  if (module.main.valid()) starts[module.main] = true;
  for (GlobalId id : module.globals()) starts[module[id].initializer] = true;
  std::vector<double> entries(calls.components().size());
  for (FuncId id : module.functions()) {
    const bool is_open = calls.IsClosureTarget(id) || module[id].linkage == Linkage::kExported ||
                         (!starts[id] && calls.CallSites(id).empty());
    entries[calls.components().Of(id.index)] += is_open ? kOften : starts[id] ? 1 : 0;
  }
  return entries;
}

// Whether the function waits for itself at several places, as on a tree.
bool Branches(const CallGraph& calls, const Module& module, FuncId id) {
  return std::ranges::count_if(calls.CallSites(id), [&](const CallGraph::Site& site) {
           return site.caller == id && module[id][site.inst].op == Opcode::kCall;
         }) > 1;
}

}  // namespace

Frequencies::Frequencies(const Module& module, const CallGraph& calls)
    : of_(module.num_functions()) {
  const Components& components = calls.components();
  std::vector<double> entries = Entries(module, calls);
  std::vector<uint32_t> depths(components.size());
  const std::vector<FuncId> order = calls.BottomUp();
  for (size_t i = order.size(); i-- > 0;) {
    const FuncId id = order[i];
    const Function& fn = module[id];
    if (fn.is_foreign()) continue;
    const uint32_t component = components.Of(id.index);
    const double recursion = components.Members(component).size() > 1 || Branches(calls, module, id)
                                 ? kOften
                             : calls.IsRecursive(id) ? kRounds
                                                     : 1;
    const double entered = std::max(entries[component], 1.0) * recursion;
    FunctionAnalyses analyses(fn);
    const uint32_t outside = depths[component] + (calls.IsRecursive(id) ? 1 : 0);
    for (BlockId block : fn.blocks()) {
      const uint32_t depth = analyses.loops().Depth(block.index);
      of_[id].Grow(block) = {std::min(kMost, entered * std::pow(kRounds, depth)), outside + depth};
    }
    fn.ForEachInst([&](const Inst& inst) {
      if (!IsCall(inst.op) || calls.InSameComponent(id, inst.function())) return;
      const uint32_t callee = components.Of(inst.function().index);
      entries[callee] += Of(id, inst.block);
      depths[callee] = std::max(depths[callee], Depth(id, inst.block));
    });
  }
}

}  // namespace reclaim
