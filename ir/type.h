#ifndef RECLAIM_IR_TYPE_H_
#define RECLAIM_IR_TYPE_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "reclaim/ir/ids.h"

namespace reclaim {

enum class TypeKind : uint8_t {
  kBool,
  kChar,
  kI8,
  kI16,
  kI32,
  kI64,
  kU8,
  kU16,
  kU32,
  kU64,
  kF32,
  kF64,
  kStr,
  kAny,
  kData,
  kOpaque,
  kFunction,
  kPointer,
  kArray,
  kToken,  // The cell of a dead object, or nothing; it awaits reuse.
  kHole,   // An unfinished value with one field still to fill.
};

// Every module has the types without parameters under these ids.
constexpr TypeId BuiltinType(TypeKind kind) { return TypeId(static_cast<uint32_t>(kind)); }
inline constexpr TypeId kBoolType = BuiltinType(TypeKind::kBool);
inline constexpr TypeId kCharType = BuiltinType(TypeKind::kChar);
inline constexpr TypeId kI8Type = BuiltinType(TypeKind::kI8);
inline constexpr TypeId kI16Type = BuiltinType(TypeKind::kI16);
inline constexpr TypeId kI32Type = BuiltinType(TypeKind::kI32);
inline constexpr TypeId kI64Type = BuiltinType(TypeKind::kI64);
inline constexpr TypeId kU8Type = BuiltinType(TypeKind::kU8);
inline constexpr TypeId kU16Type = BuiltinType(TypeKind::kU16);
inline constexpr TypeId kU32Type = BuiltinType(TypeKind::kU32);
inline constexpr TypeId kU64Type = BuiltinType(TypeKind::kU64);
inline constexpr TypeId kF32Type = BuiltinType(TypeKind::kF32);
inline constexpr TypeId kF64Type = BuiltinType(TypeKind::kF64);
inline constexpr TypeId kStrType = BuiltinType(TypeKind::kStr);
inline constexpr TypeId kAnyType = BuiltinType(TypeKind::kAny);
inline constexpr uint32_t kNumBuiltinTypes = kAnyType.index + 1;

// Types nest at most this deep, which lets code recurse over them.
inline constexpr int kMaxTypeDepth = 100;

inline constexpr uint32_t kMaxRank = 8;
// No array is longer than this along any axis.
inline constexpr int64_t kMaxExtent = int64_t{1} << 48;

constexpr bool IsSigned(TypeId type) { return type >= kI8Type && type <= kI64Type; }
constexpr bool IsInteger(TypeId type) { return type >= kI8Type && type <= kU64Type; }
constexpr bool IsFloat(TypeId type) { return type == kF32Type || type == kF64Type; }
constexpr bool IsNumber(TypeId type) { return IsInteger(type) || IsFloat(type); }
constexpr bool IsScalar(TypeId type) { return type <= kF64Type; }
// The width in memory of a scalar.
int BitWidth(TypeId type);

std::string_view BuiltinTypeName(TypeId type);
std::optional<TypeId> BuiltinTypeNamed(std::string_view name);

struct Type {
  TypeKind kind;
  // Of a pointer: its block has one owner, known at compile time, and no count.
  bool is_static = false;
  // The declaration of a data or opaque type; the constructor of a token; the rank of an array.
  uint32_t symbol = 0;
  // Of a pointer, an array or a hole.
  TypeId element;
  // Of a function.
  TypeList params;
  TypeList results;

  DataId data() const { return DataId(symbol); }
  OpaqueId opaque() const { return OpaqueId(symbol); }
  CtorId ctor() const { return CtorId(symbol); }
  uint32_t rank() const { return symbol; }

  bool operator==(const Type&) const = default;
};

}  // namespace reclaim

#endif  // RECLAIM_IR_TYPE_H_
