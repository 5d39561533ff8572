#include "reclaim/transforms/internal/sharing.h"

namespace reclaim {

FlowMarks FindSharedValues(const ValueFlow& flow) {
  return {flow.graph(), [&](const FlowMove& move) {
            const Inst* inst = flow.InstOf(move);
            if (inst == nullptr || move.from == kNoNode) return FlowMarks::kIgnore;
            if (const Value* param = flow.ParameterOf(move)) {
              const bool comes_back = std::ranges::count(flow.module()[inst->function()].results,
                                                         static_cast<int>(move.site.operand),
                                                         &Result::borrowed_from) > 0;
              return param->convention.borrowed && (!param->convention.scoped || comes_back)
                         ? FlowMarks::kMarkFrom
                         : FlowMarks::kIgnore;
            }
            if (inst->op == Opcode::kRetain) return FlowMarks::kMarkFrom;
            const Function& fn = flow.module()[ValueFlow::FunctionOf(move)];
            const bool is_loan =
                move.kind == FlowMove::Kind::kJump
                    ? fn[flow.Local(move, move.to)].convention.borrowed
                    : move.kind == FlowMove::Kind::kCopy && Info(inst->op).gives != Gives::kOwned;
            return is_loan ? FlowMarks::kBackward : FlowMarks::kIgnore;
          }};
}

std::vector<bool> FindSharedTypes(const Module& module) {
  using enum Opcode;
  std::vector<uint32_t> shared;
  for (GlobalId id : module.globals()) shared.push_back(module[id].type.index);
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    const auto share = [&](absl::Span<const ValueId> values) {
      for (ValueId value : values) shared.push_back(fn.TypeOf(value).index);
    };
    if (fn.linkage != Linkage::kInternal) {
      share(fn.params());
      for (const Result& result : fn.results) shared.push_back(result.type.index);
    }
    fn.ForEachInst([&](const Inst& inst) {
      if (inst.op == kConstruct &&
          (inst.has(kConstant | kOnStack) || fn.TypeOf(inst.result()) == kAnyType))
        shared.push_back(module[inst.ctor()].type.index);
      if (inst.op == kStore || inst.op == kWrite) share({inst.operands.back()});
      if (ReadsCell(inst.op) || inst.op == kIndex || inst.has(kMoving)) share(inst.results);
      if (inst.op == kGet || inst.op == kSet || inst.op == kSame) share(inst.operands);
      if (inst.op == kRetain || inst.op == kClosure || inst.op == kBox) share(inst.operands);
    });
  }
  // The fields of a cell that is shared are reached by all its owners.
  std::vector<Arc> fields;
  for (CtorId id : module.ctors()) {
    for (const Field& field : module[id].fields)
      fields.push_back({module[id].type.index, field.type.index});
  }
  return ReachableFrom(Digraph(module.num_types(), fields), std::move(shared));
}

}  // namespace reclaim
