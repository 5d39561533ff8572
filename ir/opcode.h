#ifndef RECLAIM_IR_OPCODE_H_
#define RECLAIM_IR_OPCODE_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace reclaim {

// docs/ir.md describes each of these; the table below is what the code reads. Their order means
// nothing.
enum class Opcode : uint8_t {
  // Scalars.
  kConst,
  kUndef,
  kAdd,
  kSub,
  kMul,
  kDiv,
  kRem,
  kMin,
  kMax,
  kAnd,
  kOr,
  kXor,
  kShl,
  kShr,
  kNeg,
  kNot,
  kSqrt,
  kExp,
  kLog,
  kSin,
  kCos,
  kPow,
  kAbs,
  kFloor,
  kEq,
  kNe,
  kLt,
  kLe,
  kGt,
  kGe,
  kSelect,
  kConvert,
  kBitcast,
  kRequire,
  // Strings and output.
  kString,
  kConcat,
  kAppend,
  kLength,
  kByteAt,
  kSubstring,
  kToString,
  kPrint,
  kPrintDecimals,
  // The prelude.
  kParseInt,
  kParseFloat,
  kFormatFixed,
  kFromBytes,
  kReadLine,
  kReadFile,
  kWriteFile,
  kAppendFile,
  kWriteError,
  kExit,
  kFail,
  // Mutable memory.
  kSlot,
  kAlloc,
  kPtrAdd,
  kLoad,
  kStore,
  kFree,
  kCheckLoad,
  kCheckStore,
  kCheckFree,
  kGet,
  kSet,
  // Data and functions.
  kConstruct,
  kField,
  kBox,
  kUnbox,
  kKind,
  kKeep,
  kGlobal,
  kDefine,
  kOuter,
  kClosure,
  kCall,
  kApply,
  kHole,
  kExtend,
  kFill,
  kSame,
  // Exceptions.
  kRaise,
  kRaising,
  kCatch,
  // Counting.
  kRetain,
  kRelease,
  kTake,
  // Arrays: sizes and views, then updates of values, then writes to memory.
  kSize,
  kBlank,
  kResize,
  kDim,
  kIndex,
  kSlice,
  kTranspose,
  kUpdate,
  kPaste,
  kMakeUnique,
  kFreeze,
  kWrite,
  kSameShape,
  kBlit,
  kWindow,
  kFit,
  // Terminators.
  kJump,
  kBranch,
  kSwitch,
  kMatch,
  kReturn,
  kTailCall,
  kTailApply,
  kTrap,
  kUnreachable,
};

// What `kind` gives. Each opaque type has a number of its own, from the last of these on.
enum AnyKind : uint8_t { kOtherKind, kFunctionKind, kStringKind, kFirstOpaqueKind };

// What running something may do besides computing its results.
using EffectSet = uint8_t;
inline constexpr EffectSet kNoEffect = 0;
inline constexpr EffectSet kTraps = 1;
inline constexpr EffectSet kDiverges = 2;
inline constexpr EffectSet kDoesIo = 4;
inline constexpr EffectSet kReadsMemory = 8;
inline constexpr EffectSet kWritesMemory = 16;
inline constexpr EffectSet kFillsArray = 32;  // Writes to an array that nothing else refers to.
inline constexpr EffectSet kUnwinds = 64;     // Sets, tests or takes the exception in flight.
inline constexpr EffectSet kAllEffects = 127;

// Variations of an instruction, written `opcode[flag]`.
using InstFlags = uint16_t;
inline constexpr InstFlags kOnStack = 1;   // The object lives in the frame.
inline constexpr InstFlags kConstant = 2;  // The object is static data, and never dies.
inline constexpr InstFlags kReusing = 4;   // Built in the last operand: a token, or a spare array.
inline constexpr InstFlags kBorrowing =
    8;  // The applied closure, or what is read, gets no reference.
inline constexpr InstFlags kCopying = 16;  // A shared object is copied, so the token has a cell.
inline constexpr InstFlags kKnownUnique = 32;  // The object is unique, and is not tested.
inline constexpr InstFlags kInBounds = 64;     // The indices are proved right, and not tested.
// A block that stands for a slot, or a `match` that a pass added.
inline constexpr InstFlags kImplicit = 128;
// The write may close a cycle, so the object that it writes to is watched from then on.
inline constexpr InstFlags kClosingCycle = 256;
inline constexpr InstFlags kMoving = 512;  // The box is consumed, and is itself the owned result.
inline constexpr std::array<std::string_view, 10> kFlagNames = {
    "stack",  "constant",  "reuse",    "borrow", "copy",
    "unique", "in_bounds", "implicit", "cycle",  "move"};

// What an instruction names besides its operands. views.h gives each its own name.
enum class Immediate : uint8_t {
  kNone,
  kBits,
  kText,
  kFunction,
  kGlobal,
  kConstructor,
  kNumber,    // An axis, or a mask of the axes that are picked rather than ranged over.
  kField,     // A constructor and the position of one field.
  kFieldSet,  // A constructor and a mask of fields.
  kOuter,     // An enclosing function and one of its values.
};

// Which operands an instruction consumes. It borrows the others.
enum class Consumes : uint8_t { kNone, kAll, kLast, kBySignature, kFirst };

// Who owns the references that an instruction gives.
enum class Gives : uint8_t {
  kOwned,
  kPartOfFirst,  // Borrowed from the first operand.
  kShared,       // Borrowed for ever.
  kImmortal,     // Needs no owner: counting it does nothing.
  kBySignature,
};

// The verifier and each back end have one part for each of these.
enum class Family : uint8_t { kScalar, kText, kMemory, kObject, kArray, kTerminator, kPrelude };

using Traits = uint16_t;
inline constexpr Traits kIsArithmetic = 1 << 0;  // Computes a scalar from its operands alone.
inline constexpr Traits kIsComparison = 1 << 1;
inline constexpr Traits kIsOrdering = 1 << 2;  // A comparison that needs more than equality.
inline constexpr Traits kIsView = 1 << 3;  // Gives another array in the block of its first operand.
inline constexpr Traits kIsCall = 1 << 4;
inline constexpr Traits kIsApply = 1 << 5;
inline constexpr Traits kIsTail = 1 << 6;
inline constexpr Traits kIsCopy = 1 << 7;       // Copies contents each time that it runs.
inline constexpr Traits kIsDeadEnd = 1 << 8;    // Ends the program, so nothing need be freed first.
inline constexpr Traits kIsCheck = 1 << 9;      // Only for `target checked`.
inline constexpr Traits kIsCounting = 1 << 10;  // Only in the explicit stage.
inline constexpr Traits kNeedsBuffers = 1 << 11;  // Only from the buffered stage on.
inline constexpr Traits kIsUpdate = 1 << 12;      // Copies its first operand unless that is unique.

struct OpcodeInfo {
  static constexpr int kVariable = -1;

  Opcode op;
  std::string_view name;
  int operands;
  int results;
  Immediate immediate = Immediate::kNone;
  // At most. The effects analysis knows better for calls, and for some operands.
  EffectSet effects = kNoEffect;
  Consumes consumes = Consumes::kNone;
  Gives gives = Gives::kOwned;
  InstFlags allowed_flags = 0;
  Family family = Family::kScalar;
  Traits traits = 0;
};

namespace opcode_table {

using enum Opcode;
using I = Immediate;
using C = Consumes;
using G = Gives;
inline constexpr int kAny = OpcodeInfo::kVariable;

template <Family family>
constexpr OpcodeInfo Row(OpcodeInfo info, Traits traits = 0) {
  info.family = family;
  info.traits = traits;
  return info;
}

inline constexpr OpcodeInfo kRows[] = {
    Row<Family::kScalar>({kConst, "const", 0, 1, I::kBits}),
    Row<Family::kScalar>({kUndef, "undef", 0, 1, I::kNone, kNoEffect, C::kNone, G::kImmortal}),
    Row<Family::kScalar>({kAdd, "add", 2, 1}, kIsArithmetic),
    Row<Family::kScalar>({kSub, "sub", 2, 1}, kIsArithmetic),
    Row<Family::kScalar>({kMul, "mul", 2, 1}, kIsArithmetic),
    Row<Family::kScalar>({kDiv, "div", 2, 1, I::kNone, kTraps}, kIsArithmetic),
    Row<Family::kScalar>({kRem, "rem", 2, 1, I::kNone, kTraps}, kIsArithmetic),
    Row<Family::kScalar>({kMin, "min", 2, 1}, kIsArithmetic),
    Row<Family::kScalar>({kMax, "max", 2, 1}, kIsArithmetic),
    Row<Family::kScalar>({kAnd, "and", 2, 1}, kIsArithmetic),
    Row<Family::kScalar>({kOr, "or", 2, 1}, kIsArithmetic),
    Row<Family::kScalar>({kXor, "xor", 2, 1}, kIsArithmetic),
    Row<Family::kScalar>({kShl, "shl", 2, 1}, kIsArithmetic),
    Row<Family::kScalar>({kShr, "shr", 2, 1}, kIsArithmetic),
    Row<Family::kScalar>({kNeg, "neg", 1, 1}, kIsArithmetic),
    Row<Family::kScalar>({kNot, "not", 1, 1}, kIsArithmetic),
    Row<Family::kScalar>({kSqrt, "sqrt", 1, 1}, kIsArithmetic),
    Row<Family::kScalar>({kExp, "exp", 1, 1}, kIsArithmetic),
    Row<Family::kScalar>({kLog, "log", 1, 1}, kIsArithmetic),
    Row<Family::kScalar>({kSin, "sin", 1, 1}, kIsArithmetic),
    Row<Family::kScalar>({kCos, "cos", 1, 1}, kIsArithmetic),
    Row<Family::kScalar>({kPow, "pow", 2, 1}, kIsArithmetic),
    Row<Family::kScalar>({kAbs, "abs", 1, 1}, kIsArithmetic),
    Row<Family::kScalar>({kFloor, "floor", 1, 1}, kIsArithmetic),
    Row<Family::kScalar>({kEq, "eq", 2, 1}, kIsArithmetic | kIsComparison),
    Row<Family::kScalar>({kNe, "ne", 2, 1}, kIsArithmetic | kIsComparison),
    Row<Family::kScalar>({kLt, "lt", 2, 1}, kIsArithmetic | kIsComparison | kIsOrdering),
    Row<Family::kScalar>({kLe, "le", 2, 1}, kIsArithmetic | kIsComparison | kIsOrdering),
    Row<Family::kScalar>({kGt, "gt", 2, 1}, kIsArithmetic | kIsComparison | kIsOrdering),
    Row<Family::kScalar>({kGe, "ge", 2, 1}, kIsArithmetic | kIsComparison | kIsOrdering),
    Row<Family::kScalar>({kSelect, "select", 3, 1}, kIsArithmetic),
    Row<Family::kScalar>({kConvert, "convert", 1, 1, I::kNone, kTraps}, kIsArithmetic),
    Row<Family::kScalar>({kBitcast, "bitcast", 1, 1}, kIsArithmetic),
    Row<Family::kScalar>({kRequire, "require", 1, 0, I::kText, kTraps}),
    Row<Family::kText>({kString, "string", 0, 1, I::kText, kNoEffect, C::kNone, G::kImmortal}),
    Row<Family::kText>({kConcat, "concat", 2, 1}, kIsCopy),
    Row<Family::kText>({kAppend, "append", 2, 1, I::kNone, kNoEffect, C::kFirst},
                       kIsCopy | kIsUpdate),
    Row<Family::kText>({kLength, "length", 1, 1}),
    Row<Family::kText>({kByteAt, "byte_at", 2, 1, I::kNone, kTraps}),
    Row<Family::kText>({kSubstring, "substring", 3, 1, I::kNone, kTraps}, kIsCopy),
    Row<Family::kText>({kToString, "to_string", 1, 1}),
    Row<Family::kText>({kPrint, "print", 1, 0, I::kNone, kDoesIo}),
    Row<Family::kText>({kPrintDecimals, "print_decimals", 1, 0, I::kNone, kDoesIo}),
    Row<Family::kPrelude>({kParseInt, "parse_int", 1, 2}),
    Row<Family::kPrelude>({kParseFloat, "parse_float", 1, 2}),
    Row<Family::kPrelude>({kFormatFixed, "format_fixed", 2, 1, I::kNone, kTraps}),
    Row<Family::kPrelude>({kFromBytes, "from_bytes", 1, 1}),
    Row<Family::kPrelude>({kReadLine, "read_line", 0, 1, I::kNone, kDoesIo}),
    Row<Family::kPrelude>({kReadFile, "read_file", 1, 2, I::kNone, kDoesIo}),
    Row<Family::kPrelude>({kWriteFile, "write_file", 2, 1, I::kNone, kDoesIo}),
    Row<Family::kPrelude>({kAppendFile, "append_file", 2, 1, I::kNone, kDoesIo}),
    Row<Family::kPrelude>({kWriteError, "write_error", 1, 0, I::kNone, kDoesIo}),
    Row<Family::kPrelude>({kExit, "exit", 1, 0, I::kNone, kDoesIo | kTraps}),
    Row<Family::kPrelude>({kFail, "fail", 1, 0, I::kNone, kTraps}),
    Row<Family::kMemory>({kSlot, "slot", 0, 1}),
    Row<Family::kMemory>(
        {kAlloc, "alloc", 1, 1, I::kNone, kTraps, C::kNone, G::kOwned, kOnStack | kImplicit}),
    Row<Family::kMemory>({kPtrAdd, "ptradd", 2, 1, I::kNone, kNoEffect, C::kNone, G::kPartOfFirst}),
    Row<Family::kMemory>(
        {kLoad, "load", 1, 1, I::kNone, kReadsMemory, C::kNone, G::kOwned, kBorrowing}),
    Row<Family::kMemory>(
        {kStore, "store", 2, 0, I::kNone, kWritesMemory, C::kLast, G::kOwned, kClosingCycle}),
    Row<Family::kMemory>({kFree, "free", 1, 0, I::kNone, kWritesMemory, C::kAll}),
    Row<Family::kMemory>({kCheckLoad, "check_load", 1, 0, I::kNone, kTraps | kReadsMemory},
                         kIsCheck),
    Row<Family::kMemory>({kCheckStore, "check_store", 1, 0, I::kNone, kTraps | kWritesMemory},
                         kIsCheck),
    Row<Family::kMemory>({kCheckFree, "check_free", 1, 0, I::kNone, kTraps | kWritesMemory},
                         kIsCheck),
    Row<Family::kMemory>(
        {kGet, "get", 1, 1, I::kField, kReadsMemory, C::kNone, G::kOwned, kBorrowing}),
    Row<Family::kMemory>(
        {kSet, "set", 2, 0, I::kField, kWritesMemory, C::kLast, G::kOwned, kClosingCycle}),
    Row<Family::kObject>({kConstruct, "construct", kAny, 1, I::kConstructor, kNoEffect, C::kAll,
                          G::kOwned, kOnStack | kConstant | kReusing}),
    Row<Family::kObject>({kField, "field", 1, 1, I::kField, kNoEffect, C::kNone, G::kPartOfFirst}),
    Row<Family::kObject>({kBox, "box", 1, 1, I::kNone, kNoEffect, C::kAll, G::kOwned, kConstant}),
    Row<Family::kObject>(
        {kUnbox, "unbox", 1, 1, I::kNone, kNoEffect, C::kNone, G::kPartOfFirst, kMoving}),
    Row<Family::kObject>({kKind, "kind", 1, 1}),
    Row<Family::kObject>({kKeep, "keep", 1, 0, I::kNone, kWritesMemory}),
    Row<Family::kObject>({kGlobal, "global", 0, 1, I::kGlobal, kAllEffects, C::kNone, G::kShared}),
    Row<Family::kObject>({kDefine, "define", 0, 0, I::kFunction}),
    Row<Family::kObject>({kOuter, "outer", 0, 1, I::kOuter, kNoEffect, C::kNone, G::kShared}),
    Row<Family::kObject>(
        {kClosure, "closure", kAny, 1, I::kFunction, kNoEffect, C::kAll, G::kOwned, kOnStack}),
    Row<Family::kObject>(
        {kCall, "call", kAny, kAny, I::kFunction, kAllEffects, C::kBySignature, G::kBySignature},
        kIsCall),
    Row<Family::kObject>(
        {kApply, "apply", kAny, kAny, I::kNone, kAllEffects, C::kAll, G::kOwned, kBorrowing},
        kIsApply),
    Row<Family::kObject>({kHole, "hole", 0, 1}),
    Row<Family::kObject>({kExtend, "extend", 2, 1, I::kField, kNoEffect, C::kAll}),
    Row<Family::kObject>({kFill, "fill", 2, 1, I::kNone, kNoEffect, C::kAll}),
    Row<Family::kObject>({kSame, "same", 2, 1}),
    Row<Family::kObject>({kRaise, "raise", 1, 0, I::kText, kUnwinds | kTraps, C::kAll}),
    Row<Family::kObject>({kRaising, "raising", 0, 1, I::kNone, kUnwinds}),
    Row<Family::kObject>({kCatch, "catch", 0, 1, I::kNone, kUnwinds}),
    Row<Family::kObject>({kRetain, "retain", 1, 1, I::kNone, kWritesMemory}, kIsCounting),
    Row<Family::kObject>({kRelease, "release", 1, 0, I::kNone, kWritesMemory, C::kAll},
                         kIsCounting),
    Row<Family::kObject>({kTake, "take", 1, kAny, I::kFieldSet, kWritesMemory, C::kAll, G::kOwned,
                          kCopying | kKnownUnique},
                         kIsCounting),
    Row<Family::kArray>({kSize, "size", 1, 1, I::kNone, kTraps}),
    Row<Family::kArray>(
        {kBlank, "blank", kAny, 1, I::kNone, kNoEffect, C::kAll, G::kOwned, kReusing}),
    Row<Family::kArray>({kResize, "resize", 2, 1, I::kNone, kNoEffect, C::kAll}, kIsUpdate),
    Row<Family::kArray>({kDim, "dim", 1, 1, I::kNumber}),
    Row<Family::kArray>(
        {kIndex, "index", kAny, 1, I::kNone, kTraps, C::kNone, G::kOwned, kInBounds}),
    Row<Family::kArray>(
        {kSlice, "slice", kAny, 1, I::kNumber, kTraps, C::kNone, G::kPartOfFirst, kInBounds},
        kIsView),
    Row<Family::kArray>(
        {kTranspose, "transpose", 1, 1, I::kNumber, kNoEffect, C::kNone, G::kPartOfFirst}, kIsView),
    Row<Family::kArray>(
        {kUpdate, "update", kAny, 1, I::kNone, kTraps, C::kAll, G::kOwned, kInBounds}, kIsUpdate),
    Row<Family::kArray>(
        {kPaste, "paste", kAny, 1, I::kNumber, kTraps, C::kAll, G::kOwned, kInBounds}, kIsUpdate),
    Row<Family::kArray>({kMakeUnique, "make_unique", 1, 1, I::kNone, kNoEffect, C::kAll},
                        kNeedsBuffers | kIsUpdate),
    Row<Family::kArray>({kFreeze, "freeze", 1, 1, I::kNone, kNoEffect, C::kAll}, kNeedsBuffers),
    Row<Family::kArray>(
        {kWrite, "write", kAny, 0, I::kNone, kTraps | kFillsArray, C::kLast, G::kOwned, kInBounds},
        kNeedsBuffers),
    Row<Family::kArray>({kSameShape, "same_shape", 2, 0, I::kNone, kTraps}, kNeedsBuffers),
    Row<Family::kArray>({kBlit, "blit", 2, 0, I::kNone, kFillsArray}, kIsCopy | kNeedsBuffers),
    Row<Family::kArray>(
        {kWindow, "window", kAny, 1, I::kNumber, kNoEffect, C::kNone, G::kPartOfFirst},
        kIsView | kNeedsBuffers),
    Row<Family::kArray>({kFit, "fit", kAny, 1, I::kNone, kNoEffect, C::kNone, G::kPartOfFirst},
                        kIsView | kNeedsBuffers),
    Row<Family::kTerminator>({kJump, "jump", 0, 0}),
    Row<Family::kTerminator>({kBranch, "branch", 1, 0}),
    Row<Family::kTerminator>({kSwitch, "switch", 1, 0}),
    Row<Family::kTerminator>(
        {kMatch, "match", 1, 0, I::kNone, kNoEffect, C::kNone, G::kOwned, kImplicit}),
    Row<Family::kTerminator>({kReturn, "return", kAny, 0, I::kNone, kNoEffect, C::kBySignature}),
    Row<Family::kTerminator>(
        {kTailCall, "tail_call", kAny, 0, I::kFunction, kAllEffects, C::kBySignature},
        kIsCall | kIsTail),
    Row<Family::kTerminator>(
        {kTailApply, "tail_apply", kAny, 0, I::kNone, kAllEffects, C::kAll, G::kOwned, kBorrowing},
        kIsApply | kIsTail),
    Row<Family::kTerminator>({kTrap, "trap", 0, 0, I::kText, kTraps}, kIsDeadEnd),
    Row<Family::kTerminator>({kUnreachable, "unreachable", 0, 0}, kIsDeadEnd),
};

}  // namespace opcode_table

constexpr const OpcodeInfo& Info(Opcode op) { return opcode_table::kRows[static_cast<size_t>(op)]; }
constexpr bool HasTrait(Opcode op, Traits traits) { return (Info(op).traits & traits) != 0; }

constexpr bool IsTerminator(Opcode op) { return Info(op).family == Family::kTerminator; }
constexpr bool IsArrayOp(Opcode op) { return Info(op).family == Family::kArray; }
constexpr bool IsView(Opcode op) { return HasTrait(op, kIsView); }
constexpr bool IsComparison(Opcode op) { return HasTrait(op, kIsComparison); }
constexpr bool IsCall(Opcode op) { return HasTrait(op, kIsCall); }
constexpr bool IsApply(Opcode op) { return HasTrait(op, kIsApply); }
constexpr bool IsTail(Opcode op) { return HasTrait(op, kIsTail); }
constexpr bool IsCopy(Opcode op) { return HasTrait(op, kIsCopy); }
constexpr bool IsDeadEnd(Opcode op) { return HasTrait(op, kIsDeadEnd); }
// Of a cell of memory or a mutable field, which the first operand has.
constexpr bool ReadsCell(Opcode op) { return op == Opcode::kLoad || op == Opcode::kGet; }
constexpr bool WritesCell(Opcode op) { return op == Opcode::kStore || op == Opcode::kSet; }

std::optional<Opcode> OpcodeNamed(std::string_view name);

}  // namespace reclaim

#endif  // RECLAIM_IR_OPCODE_H_
