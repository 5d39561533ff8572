#include "absl/strings/substitute.h"
#include "reclaim/backends/c/function_emitter.h"
#include "reclaim/ir/views.h"
namespace reclaim::c {

using absl::StrCat;
using absl::Substitute;

namespace {
std::string_view Symbol(Opcode op) {
  constexpr std::pair<Opcode, std::string_view> kSymbols[] = {
      {Opcode::kAdd, "+"}, {Opcode::kSub, "-"}, {Opcode::kMul, "*"}, {Opcode::kDiv, "/"},
      {Opcode::kRem, "%"}, {Opcode::kAnd, "&"}, {Opcode::kOr, "|"},  {Opcode::kXor, "^"},
      {Opcode::kEq, "=="}, {Opcode::kNe, "!="}, {Opcode::kLt, "<"},  {Opcode::kLe, "<="},
      {Opcode::kGt, ">"},  {Opcode::kGe, ">="}};
  for (const auto& [candidate, symbol] : kSymbols) {
    if (candidate == op) return symbol;
  }
  return "";
}

std::string Formatted(TypeId type, const std::string& value) {
  return StrCat("rc_format_",
                IsSigned(type)    ? "signed"
                : IsInteger(type) ? "unsigned"
                                  : BuiltinTypeName(type),
                "(", value, ")");
}
}  // namespace

std::string FunctionEmitter::Scalar(const Inst& inst) {
  using enum Opcode;
  switch (inst.op) {
    case kUndef:
      return Set(inst, model_.UndefinedValue(fn_.TypeOf(inst.result())));
    case kRequire:
      return TrapIf(inst, "!" + Operand(inst, 0), module_[inst.text()]);
    case kSelect:
      return Set(inst,
                 Substitute("$0 ? $1 : $2", Operand(inst, 0), Operand(inst, 1), Operand(inst, 2)));
    case kConvert:
      return Convert(inst);
    case kBitcast:
      return Set(inst, Substitute("RC_BITCAST($0, $1, $2)", CType(inst.result()),
                                  CType(inst.operands[0]), Operand(inst, 0)));
    default:
      return Arithmetic(inst);
  }
}

std::string FunctionEmitter::Arithmetic(const Inst& inst) {
  using enum Opcode;
  const TypeId type = fn_.TypeOf(inst.operands[0]);
  const std::string a = Operand(inst, 0), b = Name(inst.operands.back());
  if (type == kStrType && !HasTrait(inst.op, kIsOrdering))
    return Set(inst, Substitute("$2rc_same_text($0, $1)", a, b, inst.op == kNe ? "!" : ""));
  if (type == kStrType)
    return Set(inst, Substitute("rc_compare($0, $1) $2 0", a, b, Symbol(inst.op)));
  if (inst.op == kMin || inst.op == kMax)
    return Set(inst, Substitute(inst.op == kMin ? "$1 < $0 ? $1 : $0" : "$0 < $1 ? $1 : $0", a, b));
  if (inst.op == kNot) return Set(inst, (type == kBoolType ? "!" : "~") + a);
  const std::string plain = StrCat(a, " ", Symbol(inst.op), " ", b);
  if (IsFloat(type)) {
    const char* suffix = type == kF32Type ? "f" : "";
    if (inst.op == kAbs || inst.op == kFloor)
      return Set(inst,
                 Substitute("__builtin_$1$2($0)", a, inst.op == kAbs ? "fabs" : "floor", suffix));
    if (inst.op >= kExp && inst.op <= kPow)
      return Set(inst, Substitute("rc_$0($1)", Info(inst.op).name,
                                  inst.op == kPow ? StrCat(a, ", ", b) : a));
    if (inst.op == kSqrt || inst.op == kRem)
      return Set(inst,
                 Substitute(inst.op == kSqrt ? "__builtin_sqrt$2($0)" : "__builtin_fmod$2($0, $1)",
                            a, b, suffix));
    return Set(inst, inst.op == kNeg ? "-" + a : plain);
  }
  if (IsComparison(inst.op) || type == kBoolType) return Set(inst, plain);
  // Signed overflow is undefined in C, and narrow types are promoted to a signed one.
  const std::string wrapping = StrCat(BitWidth(type) == 64 ? "(uint64_t)" : "(uint32_t)", a);
  switch (inst.op) {
    case kNeg:
      return Set(inst, "-" + wrapping);
    case kAbs:
      return Set(inst, Substitute("$0 < 0 ? -$1 : $1", a, wrapping));
    case kShl:
    case kShr:
      return Set(inst, Substitute(inst.op == kShl ? "$0 << ($2 & $3)" : "$1 >> ($2 & $3)", wrapping,
                                  a, b, BitWidth(type) - 1));
    case kDiv:
    case kRem: {
      const Inst* divisor = fn_.DefinedBy(inst.operands[1], kConst);
      if (divisor != nullptr && static_cast<int64_t>(AsConst(*divisor).bits) > 0)
        return Set(inst, plain);
      const std::string quotient =
          IsSigned(type) ? Substitute("$0 == -1 ? ($1)$2 : $3", b, CType(inst.result()),
                                      inst.op == kDiv ? "-" + wrapping : "0", plain)
                         : plain;

      if (divisor != nullptr && AsConst(*divisor).bits != 0) return Set(inst, quotient);
      // Many processors divide 32 bits three times as fast.
      const std::string narrow = Substitute(
          "((uint64_t)$0 | (uint64_t)$1) >> 32 == 0 ? ($3)((uint32_t)$0 $2 (uint32_t)$1) : ", a, b,
          Symbol(inst.op), CType(inst.result()));
      return TrapIf(inst, b + " == 0", "division by zero") +
             Set(inst, BitWidth(type) == 64 ? narrow + quotient : quotient);
    }
    default:
      return Set(inst, StrCat(wrapping, " ", Symbol(inst.op), " ", b));
  }
}

std::string FunctionEmitter::Convert(const Inst& inst) {
  const TypeId from = fn_.TypeOf(inst.operands[0]), to = fn_.TypeOf(inst.result());
  const std::string a = Operand(inst, 0);
  if (IsFloat(from) && IsInteger(to)) {
    const std::string limits = StrCat(IsSigned(to) ? "INT" : "UINT", BitWidth(to));
    return Set(inst, Substitute("RC_SATURATE($0, $1, $2_MAX, 0x1p$3, $4)", CType(inst.result()),
                                IsSigned(to) ? limits + "_MIN" : "0", limits,
                                BitWidth(to) - (IsSigned(to) ? 1 : 0), a));
  }
  const std::string check =
      Substitute("(uint64_t)$0 > 0x10FFFF || (uint64_t)$0 - 0xD800 < 0x800", a);
  return (to == kCharType ? TrapIf(inst, check, "the number is no character") : "") +
         Set(inst, StrCat("(", CType(inst.result()), ")", a));
}

std::string FunctionEmitter::Text(const Inst& inst) {
  using enum Opcode;

  const TypeId type = fn_.TypeOf(inst.operands[0]);
  const std::vector<std::string> in = Names(inst.operands);
  switch (inst.op) {
    case kConcat:
      return Set(inst, Substitute("rc_concat($0, $1)", in[0], in[1]));
    case kAppend:
      return Set(inst, Substitute("rc_append($0, $1)", in[0], in[1]));
    case kLength:
      return Set(inst, Substitute("RC_LENGTH($0)", in[0]));
    case kByteAt:
      return TrapIf(inst, Substitute("(uint64_t)$1 >= (uint64_t)RC_LENGTH($0)", in[0], in[1]),
                    "index out of bounds") +
             Set(inst, Substitute("RC_CONTENTS($0)[$1]", in[0], in[1]));
    case kSubstring:
      return TrapIf(inst,
                    Substitute("$1 < 0 || $1 > $2 || $2 > RC_LENGTH($0)", in[0], in[1], in[2]),
                    "index out of bounds") +
             Set(inst, Substitute("rc_substring($0, $1, $2)", in[0], in[1], in[2]));
    case kToString:
      return Set(inst, StrCat("rc_text_to_string(", Formatted(type, in[0]), ")"));
    case kPrintDecimals:
      return StrCat("rc_print_text(rc_format_decimals(", in[0], "));");
    default:
      return type == kStrType ? StrCat("rc_print(", in[0], ");")
                              : StrCat("rc_print_text(", Formatted(type, in[0]), ");");
  }
}

}  // namespace reclaim::c
