#include "reclaim/analysis/internal/own_arrays.h"

namespace reclaim {

OwnArrays::OwnArrays(const Module& module, const Function& fn,
                     absl::FunctionRef<bool(const Inst&)> is_harmless)
    : sets_(fn.num_values()), names_(fn.num_values()) {
  ValueList lost = fn.params();
  fn.ForEachInst([&](const Inst& inst) {
    for (const Edge& edge : inst.edges) {
      for (size_t i = 0; i < edge.args.size(); ++i)
        sets_.MergeInto(edge.args[i].index, fn[edge.target].params[i].index);
    }
    const bool is_update = inst.op == Opcode::kUpdate;
    if (is_update) sets_.MergeInto(inst.result().index, inst.operands[0].index);
    if (!is_update && inst.op != Opcode::kBlank)
      lost.insert(lost.end(), inst.results.begin(), inst.results.end());
    if (inst.op != Opcode::kIndex && inst.op != Opcode::kDim && !is_harmless(inst))
      lost.insert(lost.end(), inst.operands.begin() + (is_update ? 1 : 0), inst.operands.end());
  });
  for (ValueId value : fn.values()) {
    if (module.Is(fn.TypeOf(value), TypeKind::kArray))
      names_[sets_.Find(value.index)].push_back(value);
  }
  for (ValueId value : lost) names_[sets_.Find(value.index)].clear();
}

}  // namespace reclaim
