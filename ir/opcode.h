#ifndef RECLAIM_IR_OPCODE_H_
#define RECLAIM_IR_OPCODE_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace reclaim {

// docs/ir.md describes each of these; the table in opcode.cc is what the code reads.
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
  kLength,
  kByteAt,
  kSubstring,
  kToString,
  kPrint,
  kPrintDecimals,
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
  // Counting.
  kRetain,
  kRelease,
  kTake,
  // Arrays: sizes and views, then updates of values, then writes to memory.
  kSize,
  kBlank,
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

constexpr bool IsTerminator(Opcode op) { return op >= Opcode::kJump; }
constexpr bool IsArrayOp(Opcode op) { return op >= Opcode::kSize && op <= Opcode::kFit; }
// Gives another array in the block of its first operand.
constexpr bool IsView(Opcode op) {
  return op == Opcode::kSlice || op == Opcode::kTranspose || op == Opcode::kWindow ||
         op == Opcode::kFit;
}
constexpr bool IsComparison(Opcode op) { return op >= Opcode::kEq && op <= Opcode::kGe; }
constexpr bool IsCall(Opcode op) { return op == Opcode::kCall || op == Opcode::kTailCall; }
constexpr bool IsApply(Opcode op) { return op == Opcode::kApply || op == Opcode::kTailApply; }
constexpr bool IsTail(Opcode op) { return op == Opcode::kTailCall || op == Opcode::kTailApply; }
// Copies contents each time that it runs.
constexpr bool IsCopy(Opcode op) {
  return op == Opcode::kBlit || op == Opcode::kConcat || op == Opcode::kSubstring;
}
// Ends the program, so that nothing need be freed on the way.
constexpr bool IsDeadEnd(Opcode op) { return op == Opcode::kTrap || op == Opcode::kUnreachable; }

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
inline constexpr EffectSet kAllEffects = 63;

// Variations of an instruction, written `opcode[flag]`.
using InstFlags = uint8_t;
inline constexpr InstFlags kOnStack = 1;    // The object lives in the frame.
inline constexpr InstFlags kConstant = 2;   // The object is static data, and never dies.
inline constexpr InstFlags kReusing = 4;    // Built in the last operand: a token, or a spare array.
inline constexpr InstFlags kBorrowing = 8;  // The closure that is applied is not consumed.
inline constexpr InstFlags kCopying = 16;   // A shared object is copied, so the token has a cell.
inline constexpr InstFlags kKnownUnique = 32;  // The object is unique, and is not tested.
inline constexpr InstFlags kInBounds = 64;     // The indices are proved right, and not tested.
// A block that stands for a slot, or a `match` that a pass added.
inline constexpr InstFlags kImplicit = 128;
inline constexpr std::array<std::string_view, 8> kFlagNames = {
    "stack", "constant", "reuse", "borrow", "copy", "unique", "in_bounds", "implicit"};

// What an instruction names besides its operands.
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
enum class Consumes : uint8_t { kNone, kAll, kLast, kBySignature };

// Who owns the references that an instruction gives.
enum class Gives : uint8_t {
  kOwned,
  kPartOfFirst,  // Borrowed from the first operand.
  kShared,       // Borrowed for ever.
  kImmortal,     // Needs no owner: counting it does nothing.
  kBySignature,
};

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
};

const OpcodeInfo& Info(Opcode op);
std::optional<Opcode> OpcodeNamed(std::string_view name);

}  // namespace reclaim

#endif  // RECLAIM_IR_OPCODE_H_
