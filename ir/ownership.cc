#include "reclaim/ir/ownership.h"


namespace reclaim {

bool ConsumesOperand(const Module& module, const Function& function, const Inst& inst, size_t position) {
  switch (Info(inst.op).consumes) {
    case Consumes::kNone:
      return false;
    case Consumes::kAll:
      return position != 0 || !inst.has(kBorrowing);
    case Consumes::kSecond:
      return position == 1;
    case Consumes::kBySignature:
      break;
  }
  if (inst.op == Opcode::kReturn) return function.results[position].borrowed_from < 0;
  const Function& callee = module[inst.function()];
  return !callee[callee.params()[position]].convention.borrowed;
}

Provenance ProvenanceOf(const Module& module, const Inst& inst, size_t result_position) {
  const Gives gives = Info(inst.op).gives;
  if (gives == Gives::kPartOfFirst) return {gives, inst.operands[0]};
  if (gives == Gives::kBySignature) {
    const int owner = module[inst.function()].results[result_position].borrowed_from;
    return owner < 0 ? Provenance{Gives::kOwned} : Provenance{Gives::kPartOfFirst, inst.operands[owner]};
  }
  const bool builds = inst.op == Opcode::kConstruct || inst.op == Opcode::kClosure;
  if (builds && (inst.operands.empty() || inst.has(kConstant))) return {Gives::kImmortal};
  return {gives};
}

bool IsStackObject(const Function& function, ValueId value) {
  const InstId inst = function[value].inst;
  return inst.valid() && function[inst].has(kOnStack);
}

bool IsCounted(const Module& module, const Function& function, ValueId value) {
  const Type& type = module[function.TypeOf(value)];
  return !type.is_static && type.kind != TypeKind::kToken && type.kind != TypeKind::kHole && !IsStackObject(function, value);
}

}  // namespace reclaim
