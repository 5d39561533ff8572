#include "reclaim/ir/ownership.h"

#include <bit>
#include <utility>

#include "reclaim/ir/views.h"

namespace reclaim {

bool ConsumesOperand(const Module& module, const Function& function, const Inst& inst,
                     size_t position) {
  switch (Info(inst.op).consumes) {
    case Consumes::kNone:
      return inst.has(kMoving);
    case Consumes::kAll:
      return position != 0 || !inst.has(kBorrowing);
    case Consumes::kFirst:
      return position == 0;
    case Consumes::kLast:
      return position + 1 == inst.operands.size();
    case Consumes::kBySignature:
      break;
  }
  if (inst.op == Opcode::kReturn) return function.results[position].borrowed_from < 0;
  const Function& callee = module[inst.function()];
  return !callee[callee.params()[position]].convention.borrowed;
}

Provenance ProvenanceOf(const Module& module, const Inst& inst, size_t result_position) {
  const Gives gives = Info(inst.op).gives;
  if (inst.has(kMoving)) return {Gives::kOwned};
  if (gives == Gives::kPartOfFirst || (ReadsCell(inst.op) && inst.has(kBorrowing)))
    return {Gives::kPartOfFirst, inst.operands[0]};
  if (gives == Gives::kBySignature) {
    const int owner = module[inst.function()].results[result_position].borrowed_from;
    return owner < 0 ? Provenance{Gives::kOwned}
                     : Provenance{Gives::kPartOfFirst, inst.operands[owner]};
  }
  const bool builds = inst.op == Opcode::kConstruct || inst.op == Opcode::kClosure;
  if ((builds && inst.operands.empty()) || inst.has(kConstant)) return {Gives::kImmortal};
  return {gives};
}

bool IsStackObject(const Function& function, ValueId value) {
  const InstId inst = function[value].inst;
  return inst.valid() && function[inst].has(kOnStack);
}

namespace {
// The object and the position that a value was read or taken from.
std::pair<ValueId, size_t> FieldOrigin(const Function& function, ValueId value) {
  if (const Inst* read = function.DefinedBy(value, Opcode::kField))
    return {AsField(*read).object, AsField(*read).position};
  const Inst* take = function.DefinedBy(value, Opcode::kTake);
  std::pair<ValueId, size_t> origin;
  if (take == nullptr) return origin;
  AsTake(*take).ForEachField([&](uint32_t position, ValueId field) {
    if (field == value) origin = {take->operands[0], position};
  });
  return origin;
}

}  // namespace

bool IsUnchangedField(const Function& function, const Inst& construct, const Inst& death,
                      size_t position) {
  const auto [object, field] = FieldOrigin(function, construct.operands[position]);
  if (!object.valid() || field != position) return false;
  // A field may have been read while its object was still a borrowed part of another.
  const auto parent = FieldOrigin(function, object);
  return object == death.operands[0] ||
         (parent.first.valid() && parent == FieldOrigin(function, death.operands[0]));
}

bool IsCounted(const Module& module, const Function& function, ValueId value) {
  const Type& type = module[function.TypeOf(value)];
  return !type.is_static && type.kind != TypeKind::kToken && type.kind != TypeKind::kHole &&
         !IsStackObject(function, value);
}

}  // namespace reclaim
