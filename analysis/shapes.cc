#include "reclaim/analysis/shapes.h"

#include <utility>

#include "reclaim/analysis/internal/local_flow.h"
#include "reclaim/analysis/value_roots.h"
#include "reclaim/ir/views.h"

namespace reclaim {
bool HasArrays(const Module& module, const Function& function) {
  for (ValueId value : function.values()) {
    if (module.Is(function.TypeOf(value), TypeKind::kArray)) return true;
  }
  return false;
}

Shapes::Shapes(const Module& module, const Function& function)
    : first_node_(function.num_values()) {
  const auto rank_of = [&](ValueId value) {
    const Type& type = module[function.TypeOf(value)];
    return type.kind == TypeKind::kArray ? type.rank() : 0;
  };
  for (ValueId value : function.values()) {
    first_node_[value] = sources_.size();
    if (rank_of(value) == 0) sources_.push_back({value});
    for (uint32_t axis = 0; axis < rank_of(value); ++axis)
      sources_.push_back({value, static_cast<int>(axis)});
  }
  std::vector<Arc> flows;
  const auto flow = [&](ValueId from, size_t from_axis, ValueId to, size_t to_axis) {
    flows.push_back({static_cast<uint32_t>(first_node_[from] + from_axis),
                     static_cast<uint32_t>(first_node_[to] + to_axis)});
  };
  for (const auto [argument, param] : JumpArcs(function)) {
    for (uint32_t axis = 0; axis < rank_of(ValueId(argument)); ++axis)
      flow(ValueId(argument), axis, ValueId(param), axis);
  }
  function.ForEachInst([&](const Inst& inst) {
    using enum Opcode;
    if (!IsArrayOp(inst.op) || inst.results.empty() || inst.op == kIndex || inst.op == kWindow)
      return;
    const ValueId first = inst.operands[0], result = inst.result();
    if (inst.op == kDim) flow(first, AsAxis(inst).axis, result, 0);
    // Any other size must go on depending on its check.
    if (inst.op == kSize && function.DefinedBy(first, kDim) != nullptr) flow(first, 0, result, 0);
    for (size_t axis = 0, whole = 0, next = 1; axis < rank_of(result); ++axis, ++whole, next += 2) {
      if (inst.op == kBlank || inst.op == kFit) {
        flow(inst.operands[axis + (inst.op == kFit ? 1 : 0)], 0, result, axis);
      } else if (inst.op == kResize && axis == 0) {
        flow(inst.operands[1], 0, result, 0);
      } else if (inst.op == kSlice) {
        for (; AsSelection(inst).Picks(whole); ++whole) ++next;
        const Inst *from = function.DefinedBy(inst.operands[next], kConst),
                   *to = function.DefinedBy(inst.operands[next + 1], kDim);
        if (from != nullptr && AsConst(*from).bits == 0 && to != nullptr)
          flow(to->result(), 0, result, axis);
      } else {
        const bool swaps = inst.op == kTranspose && axis - AsAxis(inst).axis < 2;
        flow(first, swaps ? 2 * AsAxis(inst).axis + 1 - axis : axis, result, axis);
      }
    }
  });
  roots_ = FindValueRoots(sources_.size(), std::move(flows));
}

}  // namespace reclaim
