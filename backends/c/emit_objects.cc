#include <bit>
#include <utility>

#include "absl/strings/substitute.h"
#include "reclaim/backends/c/function_emitter.h"
#include "reclaim/ir/ownership.h"
#include "reclaim/ir/views.h"
namespace reclaim::c {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

std::string FunctionEmitter::Allocate(const Inst& inst) {
  const TypeId element = module_[fn_.TypeOf(inst.result())].element;
  const uint32_t size = unit_.layouts.SizeOf(element);
  const std::string result = Name(inst.result()), length = Operand(inst, 0);
  const bool has_block = CType(inst.result()) == "rc_ptr";
  std::string code;
  if (inst.has(kOnStack) && !has_block) {
    code =
        Set(inst,
            "(uintptr_t)" +
                Storage(inst, size_t{size} *
                                  AsConst(*fn_.DefinedBy(inst.operands[0], Opcode::kConst)).bits));
  } else {
    code = TrapIf(inst, length + " <= 0", "the size of an allocation must be positive");
    StrAppend(
        &code,
        Substitute(
            has_block
                ? "$0.block = rc_new_block($1, $2); $0.address = (uintptr_t)RC_CONTENTS($0.block);"
                : "$0 = (uintptr_t)RC_CONTENTS(rc_new_block($1, $2));",
            result, length, size));
  }
  if (!module_.IsReference(element)) return code;
  if (unit_.layouts.IsWatched(fn_.TypeOf(inst.result())))
    StrAppend(&code, " RC_AT(rc_u32, ", result, ".block, 4) = 0;");
  return code + Substitute(" for (int64_t i = 0; i < $0; ++i) (($1*)$2$3)[i] = $4;", length,
                           unit_.Type(element), result, has_block ? ".address" : "",
                           model_.UndefinedValue(element));
}

std::string FunctionEmitter::Free(const Inst& inst) {
  const ValueId value = inst.operands[0];
  const Type& type = module_[fn_.TypeOf(value)];
  const std::string name = Name(value);
  if (type.kind == TypeKind::kToken)
    return StrCat("if (", name, ") { ", model_.FreeCell(type.ctor(), name), " }");
  if (type.kind == TypeKind::kHole)
    return StrCat("*", name, " = ", model_.UndefinedValue(type.element), "; ",
                  Release(type.element, HoleRoot()));
  const bool has_block = CType(value) == "rc_ptr";
  const Inst* maker = fn_[value].inst.valid() ? &fn_[fn_[value].inst] : nullptr;
  if (maker == nullptr || !maker->has(kOnStack) || has_block)
    return model_.FreeBlock(fn_.TypeOf(value),
                            has_block ? name + ".block" : StrCat("RC_BLOCK_OF(", name, ")"));
  std::string code = ";";
  if (type.kind == TypeKind::kPointer) {
    if (!module_.IsReference(type.element)) return code;
    return Substitute(
        "for (int64_t i = 0; i < $0; ++i) { $1 }", Operand(*maker, 0),
        Release(type.element, Substitute("(($0*)$1)[i]", unit_.Type(type.element), name)));
  }
  // The variables that it was made from still hold the fields that cannot change.
  for (size_t i = 0; i < maker->operands.size(); ++i) {
    const ValueId field = maker->operands[i];
    const bool is_mutable =
        maker->op == Opcode::kConstruct && module_[maker->ctor()].fields[i].is_mutable;
    if (module_.IsReference(fn_.TypeOf(field)))
      StrAppend(
          &code, " ",
          Release(fn_.TypeOf(field), is_mutable ? FieldOf(name, maker->ctor(), i) : Name(field)));
  }
  return code;
}

std::string FunctionEmitter::Access(const Inst& inst, const std::string& place, TypeId type) {
  const bool counts = module_.IsReference(type);
  if (ReadsCell(inst.op))
    return Set(inst, place) +
           (counts && !inst.has(kBorrowing) ? " " + Retain(type, Name(inst.result())) : "");
  if (!counts) return StrCat(place, " = ", Operand(inst, 1), ";");
  const std::string watch =
      inst.has(kClosingCycle)
          ? model_.Watch(fn_.TypeOf(inst.operands[0]),
                         inst.op == Opcode::kSet ? inst.ctor() : CtorId(), Operand(inst, 0))
          : "";
  return Substitute("{ $0 old = $1; $1 = $2; $3 }$4", unit_.Type(type), place, Operand(inst, 1),
                    Release(type, "old"), watch);
}

std::string FunctionEmitter::Memory(const Inst& inst) {
  using enum Opcode;
  if (inst.op == kAlloc) return Allocate(inst);
  if (inst.op == kFree) return Free(inst);
  if (inst.op == kGet || inst.op == kSet) {
    const FieldInst field = AsField(inst);
    return Access(inst, FieldOf(Name(field.object), field.ctor, field.position),
                  module_[field.ctor].fields[field.position].type);
  }
  const TypeId element = module_[fn_.TypeOf(inst.operands[0])].element;
  const uint32_t size = unit_.layouts.SizeOf(element);
  const std::string pointer = Operand(inst, 0),
                    member = CType(inst.operands[0]) == "rc_ptr" ? ".address" : "";

  switch (inst.op) {
    case kPtrAdd:
      return Substitute("$0 = $1; $0$2 += (uintptr_t)$3 * $4;", Name(inst.result()), pointer,
                        member, Operand(inst, 1), size);
    case kLoad:
    case kStore:
      return Access(inst, unit_.Field(pointer + member, element, 0), element);
    default:
      return Substitute("rc_check($0, $1, $2, $3);", pointer, size,
                        inst.op == kCheckLoad    ? "RC_LOAD"
                        : inst.op == kCheckStore ? "RC_STORE"
                                                 : "RC_FREE",
                        Where(inst));
  }
}

std::string FunctionEmitter::FieldOf(const std::string& cell, CtorId ctor, size_t position) {
  return unit_.Field(cell, module_[ctor].fields[position].type,
                     unit_.layouts.Of(ctor).offsets[position]);
}

// `value` is a literal or a constant object.
std::string FunctionEmitter::ConstantValue(ValueId value) {
  if (const Inst* box = fn_.DefinedBy(value, Opcode::kBox)) {
    value = box->operands[0];
    const Inst& content = fn_[fn_[value].inst];
    // As `box` makes it: narrow numbers are not sign-extended.
    if (!module_.IsReference(fn_.TypeOf(value))) {
      const uint64_t bits =
          content.op == Opcode::kConst ? AsConst(content).bits : module_[content.ctor()].tag;
      return StrCat(
          "RC_IMMEDIATE(",
          unit_.layouts.SizeOf(fn_.TypeOf(value)) == 8 ? bits : static_cast<uint32_t>(bits), "u)");
    }
  }
  const Inst& inst = fn_[fn_[value].inst];
  if (inst.op == Opcode::kConst) return unit_.Scalar(fn_.TypeOf(value), AsConst(inst).bits);
  if (inst.op == Opcode::kString) return model_.StringValue(inst.text());
  if (!inst.operands.empty()) return "&" + CellName(value);
  return Substitute(module_.IsEnum(fn_.TypeOf(value)) ? "$0" : "RC_IMMEDIATE($0)",
                    module_[inst.ctor()].tag);
}

// The place gives a literal its type, and casts would slow the C compiler down in a large table.
std::string FunctionEmitter::Initializer(ValueId constant) {
  const Opcode op = fn_[fn_[constant].inst].op;
  return op == Opcode::kConst || op == Opcode::kString ? ConstantValue(constant) : Name(constant);
}

void FunctionEmitter::DefineConstant(const Inst& inst) {
  if (inst.op != Opcode::kConstruct || inst.operands.empty()) return;
  std::vector<std::string> fields;
  for (ValueId field : inst.operands) fields.push_back(Initializer(field));
  model_.DefineCell(CellName(inst.result()), inst.ctor(), fields);
}

std::string FunctionEmitter::Construct(const Inst& inst) {
  const CtorId ctor = inst.ctor();
  const size_t num_fields = module_[ctor].fields.size();
  const std::string cell = Name(inst.result());
  const Inst* take =
      inst.has(kReusing) ? fn_.DefinedBy(inst.operands.back(), Opcode::kTake) : nullptr;
  const bool same_ctor = take != nullptr && take->ctor() == inst.ctor();
  std::string unchanged, changed;
  for (size_t i = 0; i < num_fields; ++i) {
    if (hole_in_.covers(inst.result()) && hole_in_[inst.result()] == i + 1) continue;
    // A new header may overwrite scalars.
    const bool stays = take != nullptr && IsUnchangedField(fn_, inst, *take, i) &&
                       (same_ctor || (module_.IsReference(module_[ctor].fields[i].type) &&
                                      FieldOf(cell, ctor, i) == FieldOf(cell, take->ctor(), i)));
    StrAppend(stays ? &unchanged : &changed, FieldOf(cell, ctor, i), " = ", Operand(inst, i), "; ");
  }
  const uint32_t size = unit_.layouts.Of(ctor).size;
  if (inst.has(kOnStack))
    return StrCat(Set(inst, "(rc_obj)" + Storage(inst, size)), " ", model_.PinCell(ctor, cell),
                  changed);
  if (!inst.has(kReusing)) return model_.NewCell(ctor, cell) + changed;
  const std::string token = Name(inst.operands.back());
  const std::string reuse =
      StrCat(Set(inst, token), " RC_COUNT(reuses, 1); ", same_ctor ? "" : model_.Retag(ctor, cell));
  if (take != nullptr && take->has(kCopying | kKnownUnique)) return reuse + changed;
  return Substitute("if (RC_LIKELY($0)) { $1} else { $2$3} $4", token, reuse,
                    model_.NewCell(ctor, cell), unchanged, changed);
}

std::string FunctionEmitter::Take(const Inst& inst) {
  const CtorId ctor = inst.ctor();
  const std::vector<Field>& fields = module_[ctor].fields;
  if (fields.empty()) return ";";
  const std::string cell = Operand(inst, 0);
  const bool gives_token = AsTake(inst).token.valid();
  std::string reads, unique = model_.Unwatch(ctor, cell), shared;
  for (size_t i = 0, next = gives_token ? 1 : 0; i < fields.size(); ++i) {
    if (AsTake(inst).Takes(i)) {
      const std::string field = Name(inst.results[next++]);
      StrAppend(&reads, field, " = ", FieldOf(cell, ctor, i), "; ");
      StrAppend(&shared, Retain(fields[i].type, field), " ");
    } else if (module_.IsReference(fields[i].type)) {
      StrAppend(&unique, Release(fields[i].type, FieldOf(cell, ctor, i)), " ");
    }
  }
  const std::string token = gives_token ? Name(inst.results[0]) : "";
  unique += gives_token ? StrCat(token, " = ", cell, ";") : model_.FreeCell(ctor, cell);
  if (inst.has(kKnownUnique)) return reads + unique;
  if (inst.has(kCopying)) {
    // Filling the copy is no reuse.
    StrAppend(&shared, model_.NewCell(ctor, token), "RC_COUNT(reuses, -1); ");
    for (size_t i = 0; i < fields.size(); ++i)
      StrAppend(&shared, FieldOf(token, ctor, i), " = ", FieldOf(cell, ctor, i), "; ");
  } else if (gives_token) {
    StrAppend(&shared, token, " = 0; ");
  }
  return Substitute("$0if (rc_is_unique($1)) { $2 } else { $3rc_unshare($1); }", reads, cell,
                    unique, shared);
}

std::string FunctionEmitter::Exception(const Inst& inst) {
  if (inst.op == Opcode::kRaising) return Set(inst, unit_.raises ? "RC_UNLIKELY(rc_raised)" : "0");
  const std::string nothing = model_.UndefinedValue(kAnyType);
  if (inst.op == Opcode::kCatch)
    return unit_.raises ? Set(inst, "rc_raised ? rc_raised : " + nothing) + " rc_raised = 0;"
                        : Set(inst, nothing);
  const std::string_view name = module_[inst.text()];
  return Substitute("if (RC_UNLIKELY(rc_raised)) { $0 } rc_raised = $1; rc_raised_at = $2;",
                    Release(kAnyType, "rc_raised"), Operand(inst, 0),
                    Where(inst, StrCat("uncaught exception", name.empty() ? "" : ": ", name)));
}

std::string FunctionEmitter::Object(const Inst& inst) {
  using enum Opcode;
  const TypeId first = inst.operands.empty() ? TypeId() : fn_.TypeOf(inst.operands[0]);
  switch (inst.op) {
    case kConstruct:
      return Construct(inst);
    case kTake:
      return Take(inst);
    case kField:
      if (shorthand_)
        return Set(inst, MemberOf(Operand(inst, 0), inst.ctor(), AsField(inst).position));
      return Set(inst, FieldOf(Operand(inst, 0), inst.ctor(), AsField(inst).position));
    case kBox:
      return model_.Box(first, Name(inst.result()), Operand(inst, 0));
    case kUnbox:
      return Set(inst, model_.UnboxedValue(fn_.TypeOf(inst.result()), Operand(inst, 0)));
    case kKind:
      return Set(inst, StrCat("rc_kind(", Operand(inst, 0), ")"));
    case kGlobal:
      return Set(inst, model_.GlobalValue(inst.global()));
    case kClosure:
      return model_.NewClosure(
          fn_.TypeOf(inst.result()), inst.function(), Name(inst.result()), Names(inst.operands),
          inst.has(kOnStack)
              ? Storage(inst, unit_.layouts.OfClosure(fn_.TypesOf(inst.operands)).size)
              : "");
    case kHole:
      has_hole_ = true;
      return Set(inst, "&" + HoleRoot());
    case kExtend:
      return StrCat(
          "*", Operand(inst, 0), " = ", Operand(inst, 1), "; ",
          Set(inst, "&" + FieldOf(Operand(inst, 1), inst.ctor(), AsField(inst).position)));
    case kFill:
      return StrCat("*", Operand(inst, 0), " = ", Operand(inst, 1), "; ", Set(inst, HoleRoot()));
    case kSame: {
      const auto address = [&](ValueId value) {
        return Name(value) + (CType(value) == "rc_ptr" ? ".address" : "");
      };
      return Set(inst, StrCat(address(inst.operands[0]), " == ", address(inst.operands[1])));
    }
    case kRaise:
    case kRaising:
    case kCatch:
      return Exception(inst);
    case kRetain:
      return StrCat(Set(inst, Operand(inst, 0)), " ", Retain(first, Operand(inst, 0)));
    default:
      return Release(first, Operand(inst, 0));
  }
}

}  // namespace reclaim::c
