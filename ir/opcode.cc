#include "reclaim/ir/opcode.h"

#include <iterator>

#include "absl/container/flat_hash_map.h"

namespace reclaim {
namespace {

using enum Opcode;
using I = Immediate;
using C = Consumes;
using G = Gives;
constexpr int kAny = OpcodeInfo::kVariable;

constexpr OpcodeInfo kOpcodes[] = {
    {kConst, "const", 0, 1, I::kBits},
    {kUndef, "undef", 0, 1, I::kNone, kNoEffect, C::kNone, G::kImmortal},
    {kAdd, "add", 2, 1},
    {kSub, "sub", 2, 1},
    {kMul, "mul", 2, 1},
    {kDiv, "div", 2, 1, I::kNone, kTraps},
    {kRem, "rem", 2, 1, I::kNone, kTraps},
    {kMin, "min", 2, 1},
    {kMax, "max", 2, 1},
    {kAnd, "and", 2, 1},
    {kOr, "or", 2, 1},
    {kXor, "xor", 2, 1},
    {kShl, "shl", 2, 1},
    {kShr, "shr", 2, 1},
    {kNeg, "neg", 1, 1},
    {kNot, "not", 1, 1},
    {kSqrt, "sqrt", 1, 1},
    {kEq, "eq", 2, 1},
    {kNe, "ne", 2, 1},
    {kLt, "lt", 2, 1},
    {kLe, "le", 2, 1},
    {kGt, "gt", 2, 1},
    {kGe, "ge", 2, 1},
    {kSelect, "select", 3, 1},
    {kConvert, "convert", 1, 1, I::kNone, kTraps},
    {kBitcast, "bitcast", 1, 1},
    {kRequire, "require", 1, 0, I::kText, kTraps},

    {kString, "string", 0, 1, I::kText, kNoEffect, C::kNone, G::kImmortal},
    {kConcat, "concat", 2, 1},
    {kLength, "length", 1, 1},
    {kByteAt, "byte_at", 2, 1, I::kNone, kTraps},
    {kSubstring, "substring", 3, 1, I::kNone, kTraps},
    {kToString, "to_string", 1, 1},
    {kPrint, "print", 1, 0, I::kNone, kDoesIo},
    {kPrintDecimals, "print_decimals", 1, 0, I::kNone, kDoesIo},

    {kSlot, "slot", 0, 1},
    {kAlloc, "alloc", 1, 1, I::kNone, kTraps, C::kNone, G::kOwned, kOnStack | kImplicit},
    {kPtrAdd, "ptradd", 2, 1, I::kNone, kNoEffect, C::kNone, G::kPartOfFirst},
    {kLoad, "load", 1, 1, I::kNone, kReadsMemory},
    {kStore, "store", 2, 0, I::kNone, kWritesMemory, C::kLast},
    {kFree, "free", 1, 0, I::kNone, kWritesMemory, C::kAll},
    {kCheckLoad, "check_load", 1, 0, I::kNone, kTraps | kReadsMemory},
    {kCheckStore, "check_store", 1, 0, I::kNone, kTraps | kWritesMemory},
    {kCheckFree, "check_free", 1, 0, I::kNone, kTraps | kWritesMemory},

    {kConstruct, "construct", kAny, 1, I::kConstructor, kNoEffect, C::kAll, G::kOwned,
     kOnStack | kConstant | kReusing},
    {kField, "field", 1, 1, I::kField, kNoEffect, C::kNone, G::kPartOfFirst},
    {kBox, "box", 1, 1, I::kNone, kNoEffect, C::kAll},
    {kUnbox, "unbox", 1, 1, I::kNone, kNoEffect, C::kNone, G::kPartOfFirst},
    {kKind, "kind", 1, 1},
    {kKeep, "keep", 1, 0, I::kNone, kWritesMemory},
    {kGlobal, "global", 0, 1, I::kGlobal, kAllEffects, C::kNone, G::kShared},
    {kDefine, "define", 0, 0, I::kFunction},
    {kOuter, "outer", 0, 1, I::kOuter, kNoEffect, C::kNone, G::kShared},
    {kClosure, "closure", kAny, 1, I::kFunction, kNoEffect, C::kAll, G::kOwned, kOnStack},
    {kCall, "call", kAny, kAny, I::kFunction, kAllEffects, C::kBySignature, G::kBySignature},
    {kApply, "apply", kAny, kAny, I::kNone, kAllEffects, C::kAll, G::kOwned, kBorrowing},
    {kHole, "hole", 0, 1},
    {kExtend, "extend", 2, 1, I::kField, kNoEffect, C::kAll},
    {kFill, "fill", 2, 1, I::kNone, kNoEffect, C::kAll},

    {kRetain, "retain", 1, 1, I::kNone, kWritesMemory},
    {kRelease, "release", 1, 0, I::kNone, kWritesMemory, C::kAll},
    {kTake, "take", 1, kAny, I::kFieldSet, kWritesMemory, C::kAll, G::kOwned,
     kCopying | kKnownUnique},

    {kSize, "size", 1, 1, I::kNone, kTraps},
    {kBlank, "blank", kAny, 1, I::kNone, kNoEffect, C::kAll, G::kOwned, kReusing},
    {kDim, "dim", 1, 1, I::kNumber},
    {kIndex, "index", kAny, 1, I::kNone, kTraps, C::kNone, G::kOwned, kInBounds},
    {kSlice, "slice", kAny, 1, I::kNumber, kTraps, C::kNone, G::kPartOfFirst, kInBounds},
    {kTranspose, "transpose", 1, 1, I::kNumber, kNoEffect, C::kNone, G::kPartOfFirst},
    {kUpdate, "update", kAny, 1, I::kNone, kTraps, C::kAll, G::kOwned, kInBounds},
    {kPaste, "paste", kAny, 1, I::kNumber, kTraps, C::kAll, G::kOwned, kInBounds},
    {kMakeUnique, "make_unique", 1, 1, I::kNone, kNoEffect, C::kAll},
    {kFreeze, "freeze", 1, 1, I::kNone, kNoEffect, C::kAll},
    {kWrite, "write", kAny, 0, I::kNone, kTraps | kFillsArray, C::kLast, G::kOwned, kInBounds},
    {kSameShape, "same_shape", 2, 0, I::kNone, kTraps},
    {kBlit, "blit", 2, 0, I::kNone, kFillsArray},
    {kWindow, "window", kAny, 1, I::kNumber, kNoEffect, C::kNone, G::kPartOfFirst},
    {kFit, "fit", kAny, 1, I::kNone, kNoEffect, C::kNone, G::kPartOfFirst},

    {kJump, "jump", 0, 0},
    {kBranch, "branch", 1, 0},
    {kSwitch, "switch", 1, 0},
    {kMatch, "match", 1, 0, I::kNone, kNoEffect, C::kNone, G::kOwned, kImplicit},
    {kReturn, "return", kAny, 0, I::kNone, kNoEffect, C::kBySignature},
    {kTailCall, "tail_call", kAny, 0, I::kFunction, kAllEffects, C::kBySignature},
    {kTailApply, "tail_apply", kAny, 0, I::kNone, kAllEffects, C::kAll, G::kOwned, kBorrowing},
    {kTrap, "trap", 0, 0, I::kText, kTraps},
    {kUnreachable, "unreachable", 0, 0},
};

constexpr bool TableFollowsEnum() {
  for (size_t i = 0; i < std::size(kOpcodes); ++i) {
    if (kOpcodes[i].op != static_cast<Opcode>(i)) return false;
  }
  return kOpcodes[std::size(kOpcodes) - 1].op == kUnreachable;
}
static_assert(TableFollowsEnum());

}  // namespace

const OpcodeInfo& Info(Opcode op) { return kOpcodes[static_cast<size_t>(op)]; }

std::optional<Opcode> OpcodeNamed(std::string_view name) {
  static const auto& by_name = *[] {
    auto* map = new absl::flat_hash_map<std::string_view, Opcode>;
    for (const OpcodeInfo& info : kOpcodes) map->emplace(info.name, info.op);
    return map;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace reclaim
