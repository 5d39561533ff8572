#include "reclaim/ir/typing.h"

#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "reclaim/base/text.h"
#include "reclaim/ir/ownership.h"
#include "reclaim/ir/scalar.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

class InstChecker {
 public:
  InstChecker(const Module& module, const Function& function, const Inst& inst)
      : module_(module),
        fn_(function),
        inst_(inst),
        in_(function.TypesOf(inst.operands)),
        out_(function.TypesOf(inst.results)) {}

  std::string Check() && {
    CheckStage();
    switch (Info(inst_.op).family) {
      case Family::kScalar:
      case Family::kText:
        CheckScalarOrString();
        break;
      case Family::kMemory:
        CheckMemory();
        break;
      case Family::kObject:
        CheckObject();
        break;
      case Family::kArray:
        CheckArray();
        break;
      case Family::kTerminator:
        CheckTerminator();
        break;
      case Family::kPrelude:
        CheckPrelude();
        break;
    }
    return error_.empty() ? "" : absl::StrCat("`", Info(inst_.op).name, "` ", error_);
  }

 private:
  bool Need(bool holds, std::string_view complaint) {
    if (!holds && error_.empty()) error_ = complaint;
    return holds;
  }
  std::string List(absl::Span<const TypeId> types) const {
    return absl::StrCat(
        "(",
        absl::StrJoin(types, ", ",
                      [&](std::string* out, TypeId type) { *out += module_.TypeName(type); }),
        ")");
  }
  void Same(absl::Span<const TypeId> actual, absl::Span<const TypeId> expected,
            std::string_view verb) {
    if (actual != expected)
      Need(false, absl::StrCat(verb, " ", List(expected), ", not ", List(actual)));
  }
  void Signature(absl::Span<const TypeId> operands, absl::Span<const TypeId> results) {
    Same(in_, operands, "takes");
    Same(out_, results, "gives");
  }
  bool Accepts(bool holds, TypeId type) {
    return holds || Need(false, absl::StrCat("does not work on ", module_.TypeName(type)));
  }
  bool HoldsCtor(TypeId type, CtorId ctor) {
    return Accepts(type == kAnyType || type == module_[ctor].type, type);
  }
  TypeList FieldTypes() const {
    TypeList types;
    for (const Field& field : module_[inst_.ctor()].fields) types.push_back(field.type);
    return types;
  }

  void CheckStage() {
    const Stage stage = module_.stage;
    const Opcode op = inst_.op;
    const bool counts = (HasTrait(op, kIsCounting) && op != Opcode::kRetain) ||
                        inst_.has(kClosingCycle | kMoving) ||
                        (inst_.has(kReusing) && op != Opcode::kBlank);
    const bool is_in_memory =
        (IsArrayOp(op) && (HasTrait(op, kNeedsBuffers) || inst_.has(kReusing))) ||
        op == Opcode::kRetain || (ReadsCell(op) && inst_.has(kBorrowing));
    Need(!is_in_memory || stage >= Stage::kBuffered, "belongs to the buffered and explicit stages");
    Need(!counts || stage == Stage::kExplicit, "belongs to the explicit stage");
    Need((op != Opcode::kDefine && op != Opcode::kOuter) || stage == Stage::kOpen,
         "belongs to the open stage");
    Need((op != Opcode::kSlot && op != Opcode::kUpdate && op != Opcode::kPaste) ||
             stage < Stage::kBuffered,
         "cannot stand in the buffered or explicit stage");
    Need(op != Opcode::kHole || stage != Stage::kOpen, "cannot stand in the open stage");
    Need(!inst_.has(kOnStack) || (stage >= Stage::kBuffered && !module_.target.heap_only),
         "can use the stack only from the buffered stage on, if the target allows it");
    Need(!HasTrait(op, kIsCheck) || module_.target.checked, "needs `target checked`");
    Need((inst_.flags & ~Info(op).allowed_flags) == 0, "does not have this flag");
    Need(std::popcount<InstFlags>(inst_.flags) <= 1, "can have only one flag");
  }

  void CheckScalarOrString() {
    using enum Opcode;
    const TypeId t = in_.empty() ? out_[0] : in_[0];
    switch (inst_.op) {
      case kConst:
        if (!Accepts(IsScalar(t), t)) return;
        Need(t == kCharType ? IsUnicodeScalar(inst_.bits) : Normalize(t, inst_.bits) == inst_.bits,
             "is out of range");
        return;
      case kUndef:
        Accepts(!module_.Is(t, TypeKind::kHole), t);
        return;
      case kAdd:
      case kSub:
      case kMul:
      case kDiv:
      case kRem:
      case kMin:
      case kMax:
        Accepts(IsNumber(t), t);
        return Signature({t, t}, {t});
      case kAnd:
      case kOr:
      case kXor:
      case kShl:
      case kShr:
        Accepts(IsInteger(t) || (t == kBoolType && inst_.op != kShl && inst_.op != kShr), t);
        return Signature({t, t}, {t});
      case kNeg:
      case kAbs:
      case kNot:
        Accepts(inst_.op == kNot ? IsInteger(t) || t == kBoolType : IsNumber(t), t);
        return Signature({t}, {t});
      case kSqrt:
      case kExp:
      case kLog:
      case kSin:
      case kCos:
      case kPow:
      case kFloor:
        Accepts(IsFloat(t), t);
        return Signature(TypeList(Info(inst_.op).operands, t), {t});
      case kSelect:
        Accepts(!module_.IsReference(in_[1]), in_[1]);
        return Signature({kBoolType, in_[1], in_[1]}, {in_[1]});
      case kConvert:
        Accepts(IsScalar(t), t);
        Need(
            IsInteger(out_[0]) || (IsFloat(out_[0]) && IsNumber(t)) ||
                (out_[0] == kCharType && IsInteger(t)),
            absl::StrCat("cannot make ", module_.TypeName(out_[0]), " from ", module_.TypeName(t)));
        return;
      case kBitcast:
        Need(IsNumber(t) && IsNumber(out_[0]) && BitWidth(t) == BitWidth(out_[0]),
             "needs two number types of one width");
        return;
      case kRequire:
        return Signature({kBoolType}, {});
      case kString:
        return Signature({}, {kStrType});
      case kConcat:
      case kAppend:
        return Signature({kStrType, kStrType}, {kStrType});
      case kLength:
        return Signature({kStrType}, {kI64Type});
      case kByteAt:
        return Signature({kStrType, kI64Type}, {kU8Type});
      case kSubstring:
        return Signature({kStrType, kI64Type, kI64Type}, {kStrType});
      case kToString:
        Accepts(IsScalar(t), t);
        return Signature({t}, {kStrType});
      case kPrint:
        Accepts(IsScalar(t) || t == kStrType, t);
        return;
      case kPrintDecimals:
        return Signature({kF64Type}, {});
      default:
        Accepts(
            IsScalar(t) || t == kStrType || (module_.IsEnum(t) && !HasTrait(inst_.op, kIsOrdering)),
            t);
        return Signature({t, t}, {kBoolType});
    }
  }

  void CheckPrelude() {
    const PreludeSignature signature = SignatureOfPrelude(inst_.op);
    if (inst_.op != Opcode::kFromBytes) return Signature(signature.params, signature.results);
    const Type& bytes = module_[in_[0]];
    Accepts(bytes.kind == TypeKind::kArray && bytes.rank() == 1 && bytes.element == kU8Type,
            in_[0]);
    Same(out_, signature.results, "gives");
  }

  void CheckMemory() {
    Need(!inst_.has(kClosingCycle) || (!module_[in_[0]].is_static && module_.IsReference(in_[1])),
         "can close a cycle only with a reference, in what has a count");
    if (inst_.op == Opcode::kGet || inst_.op == Opcode::kSet) return CheckField();

    const bool allocates = inst_.op == Opcode::kSlot || inst_.op == Opcode::kAlloc;
    const TypeId t = allocates ? out_[0] : in_[0];
    if (inst_.op == Opcode::kFree && module_.stage == Stage::kExplicit) {
      Need(
          !IsCounted(module_, fn_, inst_.operands[0]),
          "needs a static pointer, a token, a hole or a stack object; counted values are released");
      return;
    }
    if (!Accepts(module_.Is(t, TypeKind::kPointer), t)) return;
    switch (inst_.op) {
      case Opcode::kAlloc:
        if (inst_.has(kOnStack)) {
          const Inst* length = fn_.DefinedBy(inst_.operands[0], Opcode::kConst);
          Need(module_[t].is_static && length != nullptr && AsConst(*length).bits - 1 < 4096,
               "on the stack needs a static pointer and a constant length from 1 to 4096");
        }
        return Signature({kI64Type}, {t});
      case Opcode::kPtrAdd:
        return Signature({t, kI64Type}, {t});
      case Opcode::kLoad:
        return Signature({t}, {module_[t].element});
      case Opcode::kStore:
        return Signature({t, module_[t].element}, {});
      default:
        return;
    }
  }

  void CheckConstruct() {
    TypeList expected = FieldTypes();
    Need(!expected.empty() || inst_.flags == 0, "without fields takes no flag");
    if (inst_.has(kReusing) &&
        Need(!in_.empty() && module_.Is(in_.back(), TypeKind::kToken), "needs a token last")) {
      expected.push_back(in_.back());
    }
    HoldsCtor(out_[0], inst_.ctor());
    Same(in_, expected, "takes");
    if (!inst_.has(kConstant)) return;
    Need(!module_.HasIdentity(module_[inst_.ctor()].type),
         "cannot make a constant of a type with a mutable field");
    for (ValueId operand : inst_.operands)
      Need(IsConstant(fn_, operand), "can be constant only if its fields are");
  }

  void CheckClosure() {
    const Function& code = module_[inst_.function()];
    const TypeList params = code.TypesOf(code.params());
    if (!Need(in_.size() <= params.size(), "binds more values than the function has parameters"))
      return;
    const auto all = absl::MakeConstSpan(params);
    Same(in_, all.first(in_.size()), "binds");
    Need(!in_.empty() || inst_.flags == 0, "without captures takes no flag");
    for (TypeId type : params) Accepts(IsStorable(module_, type), type);
    if (out_[0] == kAnyType) {
      Need(std::count(params.begin(), params.end(), kAnyType) == std::ssize(params) &&
               code.ResultTypes() == TypeList{kAnyType} && in_.size() < params.size() &&
               inst_.flags == 0,
           "of type `any` needs a function from `any`s to `any`, with a parameter left");
    } else if (Accepts(module_.Is(out_[0], TypeKind::kFunction), out_[0])) {
      Same(module_[out_[0]].params, all.subspan(in_.size()), "leaves the parameters");
      Same(module_[out_[0]].results, code.ResultTypes(), "has the results");
    }
  }

  void CheckCall(absl::Span<const TypeId> results) {
    if (IsCall(inst_.op)) {
      const Function& callee = module_[inst_.function()];
      TypeList params = callee.TypesOf(callee.params());
      // C only borrows an address, whoever owns the block.
      for (size_t i = 0; callee.is_foreign() && i < std::min(params.size(), in_.size()); ++i) {
        if (module_[in_[i]].is_static && module_.Is(params[i], TypeKind::kPointer) &&
            module_[in_[i]].element == module_[params[i]].element)
          params[i] = in_[i];
      }
      Same(in_, params, "takes");
      return Same(results, callee.ResultTypes(), "gives");
    }
    if (!Need(!in_.empty(), "needs a closure")) return;
    const auto args = absl::MakeConstSpan(in_).subspan(1);
    if (in_[0] == kAnyType) {
      Same(args, TypeList(std::max<size_t>(args.size(), 1), kAnyType), "takes");
      Same(results, {kAnyType}, "gives");
    } else if (Accepts(module_.Is(in_[0], TypeKind::kFunction), in_[0])) {
      Same(args, module_[in_[0]].params, "takes");
      Same(results, module_[in_[0]].results, "gives");
    }
  }

  void CheckTake() {
    const TypeList fields = FieldTypes();
    HoldsCtor(in_[0], inst_.ctor());
    Accepts(module_.IsReference(in_[0]), in_[0]);
    if (!Need(std::bit_width(inst_.bits) <= fields.size(), "names a field that does not exist"))
      return;
    TypeList expected;
    if (!out_.empty() && module_.Is(out_[0], TypeKind::kToken)) {
      Need(module_[out_[0]].ctor() == inst_.ctor() && !fields.empty(),
           "gives a token of another constructor");
      expected.push_back(out_[0]);
    }
    Need(!inst_.has(kCopying) || !expected.empty(), "can copy only into a token");
    for (uint64_t mask = inst_.bits; mask != 0; mask &= mask - 1) {
      expected.push_back(fields[std::countr_zero(mask)]);
      Accepts(module_.IsReference(expected.back()), expected.back());
    }
    Same(out_, expected, "gives");
  }

  void CheckField() {
    const std::vector<Field>& fields = module_[inst_.ctor()].fields;
    if (!Need(inst_.bits < fields.size(), "names a field that does not exist")) return;
    const Constructor& ctor = module_[inst_.ctor()];
    if (inst_.op != Opcode::kExtend)
      Need(ctor.fields[inst_.bits].is_mutable == (inst_.op != Opcode::kField),
           inst_.op == Opcode::kField ? "cannot read a mutable field; `get` does"
                                      : "needs a mutable field");
    if (inst_.op == Opcode::kGet) return Signature({ctor.type}, {fields[inst_.bits].type});
    if (inst_.op == Opcode::kSet) return Signature({ctor.type, fields[inst_.bits].type}, {});
    if (inst_.op == Opcode::kField) {
      HoldsCtor(in_[0], inst_.ctor());
      return Same(out_, {fields[inst_.bits].type}, "gives");
    }
    if (!Accepts(module_.Is(in_[0], TypeKind::kHole), in_[0])) return;
    const TypeId whole = module_[in_[0]].element;
    Signature({in_[0], whole}, {in_[0]});
    Same({fields[inst_.bits].type}, {whole}, "needs a field of");
    const Inst* cell = fn_.DefinedBy(inst_.operands[1], Opcode::kConstruct);
    Need(cell != nullptr && cell->symbol == inst_.symbol && !cell->has(kOnStack | kConstant) &&
             inst_.bits < cell->operands.size() &&
             fn_.DefinedBy(cell->operands[inst_.bits], Opcode::kUndef) != nullptr,
         "needs a new cell of that constructor, with `undef` in that field");
  }

  void CheckObject() {
    using enum Opcode;
    switch (inst_.op) {
      case kConstruct:
        return CheckConstruct();
      case kClosure:
        return CheckClosure();
      case kCall:
      case kApply:
        return CheckCall(out_);
      case kTake:
        return CheckTake();
      case kField:
      case kExtend:
        return CheckField();
      case kBox:
      case kUnbox: {
        const TypeId content = inst_.op == kBox ? in_[0] : out_[0];
        Accepts(content != kAnyType && IsStorable(module_, content), content);
        Need(!inst_.has(kConstant) ||
                 (IsFreeBox(module_, fn_, inst_) && IsConstant(fn_, inst_.operands[0])),
             "can be constant only for a constant that needs no cell");
        Need(!inst_.has(kMoving) || IsOwnBox(module_, content),
             "can move only what is its own box");
        return inst_.op == kBox ? Signature({content}, {kAnyType})
                                : Signature({kAnyType}, {content});
      }
      case kSame: {
        // One of two pointers may be static.
        const bool are_pointers = module_.Is(in_[0], TypeKind::kPointer) &&
                                  module_.Is(in_[1], TypeKind::kPointer) &&
                                  module_[in_[0]].element == module_[in_[1]].element;
        Accepts(module_.Is(in_[0], TypeKind::kPointer) || module_.HasIdentity(in_[0]), in_[0]);
        return Signature({in_[0], in_[are_pointers ? 1 : 0]}, {kBoolType});
      }
      case kRaise:
        return Signature({kAnyType}, {});
      case kRaising:
        return Signature({}, {kBoolType});
      case kCatch:
        return Signature({}, {kAnyType});
      case kKind:
        Need(module_.target.checked && !module_.target.fixed_layouts,
             "needs `target checked`, without fixed layouts");
        return Signature({kAnyType}, {kI64Type});
      case kKeep:
        Need(module_.stage == Stage::kClosed || module_.stage == Stage::kBuffered,
             "belongs to the closed and buffered stages");
        Accepts(module_.IsReference(in_[0]), in_[0]);
        return;
      case kGlobal:
        return Signature({}, {module_[inst_.global()].type});
      case kOuter:
        return Signature({}, {module_[inst_.function()].TypeOf(ValueId(inst_.bits))});
      case kHole:
        Accepts(module_.Is(out_[0], TypeKind::kHole), out_[0]);
        return;
      case kFill:
        if (!Accepts(module_.Is(in_[0], TypeKind::kHole), in_[0])) return;
        return Signature({in_[0], module_[in_[0]].element}, {module_[in_[0]].element});
      case kRetain:
      case kRelease:
        Accepts(module_.IsReference(in_[0]) && IsStorable(module_, in_[0]), in_[0]);
        if (inst_.op == kRetain) Signature({in_[0]}, {in_[0]});
        return;
      default:
        return;
    }
  }

  // `first` followed by `count` indices, and by `last` if there is one.
  static TypeList WithIndices(TypeId first, size_t count, TypeId last = {}) {
    TypeList types(count + 1, kI64Type);
    types[0] = first;
    if (last.valid()) types.push_back(last);
    return types;
  }

  void CheckArray() {
    using enum Opcode;
    if (inst_.op == kSize) return Signature({kI64Type}, {kI64Type});
    if (!Need(!in_.empty(), "needs operands")) return;
    const TypeId t = inst_.op == kBlank ? out_[0] : in_[0];
    if (!Accepts(module_.Is(t, TypeKind::kArray), t)) return;
    const TypeId element = module_[t].element;
    const uint32_t rank = module_[t].rank();
    switch (inst_.op) {
      case kBlank:
        Need(!inst_.has(kReusing) || !module_.IsReference(element),
             "can reuse only an array of scalars");
        return Same(in_, WithIndices(kI64Type, rank - 1, inst_.has(kReusing) ? t : TypeId()),
                    "takes");
      case kDim:
      case kTranspose:
        Need(inst_.bits < rank - (inst_.op == kDim ? 0 : 1), "names an axis that does not exist");
        return Signature({t}, {inst_.op == kDim ? kI64Type : t});
      case kIndex:
        return Signature(WithIndices(t, rank), {element});
      case kUpdate:
        return Signature(WithIndices(t, rank, element), {t});
      case kWrite:
        return Signature(WithIndices(t, rank, element), {});
      case kFit:
        return Signature(WithIndices(t, rank), {t});
      case kResize:
        return Signature({t, kI64Type}, {t});
      case kMakeUnique:
      case kFreeze:
        return Signature({t}, {t});
      case kSameShape:
      case kBlit:
        return Signature({t, t}, {});
      default:
        break;
    }
    if (!Need(inst_.bits < (1U << rank) - 1, "must leave an axis, and pick only those that exist"))
      return;
    const uint32_t left = rank - std::popcount(inst_.bits);
    const TypeId part = inst_.op == kPaste ? in_.back() : out_[0];
    Need(module_.Is(part, TypeKind::kArray) && module_[part].element == element &&
             module_[part].rank() == left,
         absl::StrCat("selects an array of ", module_.TypeName(element), " with rank ", left,
                      ", not ", module_.TypeName(part)));
    Signature(WithIndices(t, rank + left, inst_.op == kPaste ? part : TypeId()),
              {inst_.op == kPaste ? t : part});
  }

  void CheckCases() {
    const TypeId t = in_[0];
    const bool is_match = inst_.op == Opcode::kMatch;
    const bool has_else = !is_match || inst_.edges.back().key == Edge::kElse;
    Accepts(
        is_match ? t == kAnyType || module_.Is(t, TypeKind::kData) : IsInteger(t) || t == kCharType,
        t);
    std::vector<uint64_t> keys;
    for (size_t i = 0; i + (has_else ? 1 : 0) < inst_.edges.size() && error_.empty(); ++i) {
      const uint64_t key = keys.emplace_back(inst_.edges[i].key);
      if (!is_match) {
        Need(Normalize(t, key) == key, "has a case that is out of range");
      } else if (Need(key < module_.num_ctors(), "can have `else` only last")) {
        HoldsCtor(t, CtorId(key));
        Need(module_.target.fixed_layouts ||
                 module_[CtorId(key)].type == module_[CtorId(keys[0])].type,
             "has constructors of different types");
      }
    }
    if (!error_.empty()) return;
    Need(has_else || t == kAnyType || keys.size() == module_.DataOf(t).ctors.size(),
         "needs every constructor, or `else`");
    std::sort(keys.begin(), keys.end());
    Need(std::adjacent_find(keys.begin(), keys.end()) == keys.end(), "has a case twice");
  }

  void CheckTerminator() {
    using enum Opcode;
    for (const Edge& edge : inst_.edges) {
      Same(fn_.TypesOf(edge.args), fn_.TypesOf(fn_[edge.target].params), "must pass");
    }
    switch (inst_.op) {
      case kBranch:
        return Signature({kBoolType}, {});
      case kSwitch:
      case kMatch:
        return CheckCases();
      case kReturn:
        return Same(in_, fn_.ResultTypes(), "takes");
      case kTailCall:
      case kTailApply:
        return CheckCall(fn_.ResultTypes());
      default:
        return;
    }
  }

  const Module& module_;
  const Function& fn_;
  const Inst& inst_;
  const TypeList in_;
  const TypeList out_;
  std::string error_;
};

}  // namespace

bool IsOwnBox(const Module& module, TypeId type) {
  return module.IsReference(type) && !module.Is(type, TypeKind::kArray) &&
         !module.Is(type, TypeKind::kPointer);
}

bool IsFreeBox(const Module& module, const Function& function, const Inst& inst) {
  if (inst.op != Opcode::kBox || module.target.fixed_layouts) return false;
  const TypeId type = function.TypeOf(inst.operands[0]);
  const Inst* number = function.DefinedBy(inst.operands[0], Opcode::kConst);
  if (number != nullptr)
    return !IsFloat(type) && number->bits + (uint64_t{1} << 62) < uint64_t{1} << 63;
  return type == kStrType || module.Is(type, TypeKind::kData);
}

bool IsConstant(const Function& function, ValueId value) {
  if (const Inst* box = function.DefinedBy(value, Opcode::kBox)) return box->has(kConstant);
  const Inst* cell = function.DefinedBy(value, Opcode::kConstruct);
  return function.DefinedBy(value, Opcode::kConst) != nullptr ||
         function.DefinedBy(value, Opcode::kString) != nullptr ||
         (cell != nullptr && (cell->operands.empty() || cell->has(kConstant)));
}

PreludeSignature SignatureOfPrelude(Opcode op) {
  using enum Opcode;
  switch (op) {
    case kParseInt:
      return {{kStrType}, {kI64Type, kBoolType}};
    case kParseFloat:
      return {{kStrType}, {kF64Type, kBoolType}};
    case kFormatFixed:
      return {{kF64Type, kI64Type}, {kStrType}};
    case kFromBytes:
    case kReadLine:
      return {{}, {kStrType}};
    case kReadFile:
      return {{kStrType}, {kStrType, kBoolType}};
    case kWriteFile:
    case kAppendFile:
      return {{kStrType, kStrType}, {kBoolType}};
    default:
      return {{op == kExit ? kI64Type : kStrType}, {}};
  }
}

bool IsStorable(const Module& module, TypeId type) {
  return !module[type].is_static && !module.Is(type, TypeKind::kToken) &&
         !module.Is(type, TypeKind::kHole);
}

std::string TypeError(const Module& module, const Function& function, const Inst& inst) {
  return InstChecker(module, function, inst).Check();
}

}  // namespace reclaim
