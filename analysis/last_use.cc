#include "reclaim/analysis/last_use.h"

#include <utility>

#include "reclaim/analysis/internal/local_flow.h"
#include "reclaim/analysis/value_roots.h"
#include "reclaim/ir/ownership.h"

namespace reclaim {
LastUse::LastUse(const Module& module, const Function& function, FunctionAnalyses& analyses)
    : places_(function.num_insts()) {
  const auto is_array = [&](ValueId value) {
    return module.Is(function.TypeOf(value), TypeKind::kArray);
  };
  std::vector<Arc> flows = LoanArcs(module, function), users;
  for (const Arc& jump : JumpArcs(function)) flows.push_back(jump);
  std::erase_if(flows, [&](const Arc& flow) {
    return !is_array(ValueId(flow.from)) || !is_array(ValueId(flow.to));
  });
  roots_ = FindValueRoots(function.num_values(), std::move(flows));

  ValueFacts facts{function.num_values()};
  for (uint32_t node : analyses.flow().reverse_postorder()) {
    const BlockId block(node);
    const auto define = [&](ValueId value) {
      if (is_array(value) && RootOf(value) == value)
        facts.definitions.push_back({node, value.index});
    };
    for (ValueId param : function[block].params) define(param);
    uint32_t position = 0;
    for (InstId id : function[block].insts) {
      places_[id] = {block, position};
      ForEachUse(function[id], [&](ValueId use) {
        if (!is_array(use)) return;
        facts.uses.push_back({node, roots_[use.index]});
        users.push_back({roots_[use.index], id.index});
        last_in_block_[{block, RootOf(use)}] = position;
      });
      for (ValueId result : function[id].results) define(result);
      ++position;
    }
  }
  users_ = Digraph(function.num_values(), users);
  liveness_.emplace(analyses.flow(), analyses.loops(), facts);
}

bool LastUse::IsLiveAfter(ValueId array, InstId inst) const {
  const auto [block, position] = places_[inst];
  const auto last = last_in_block_.find({block, RootOf(array)});
  return (last != last_in_block_.end() && last->second > position) ||
         liveness_->IsLiveOut(block.index, roots_[array.index]);
}

bool IsTransientUse(const Module& module, const Inst& inst, size_t position) {
  using enum Opcode;
  if (inst.op == kCall) {
    const Function& callee = module[inst.function()];
    return callee[callee.params()[position]].convention.scoped;
  }
  if (inst.op == kPaste || inst.op == kWrite) return (position == 0) == (inst.op == kWrite);
  return IsView(inst.op) || inst.op == kDim || inst.op == kIndex || inst.op == kSameShape ||
         inst.op == kBlit || inst.op == kKeep || inst.op == kFromBytes;
}

}  // namespace reclaim
