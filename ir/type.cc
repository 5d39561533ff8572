#include "reclaim/ir/type.h"

#include <array>

namespace reclaim {
namespace {

constexpr std::array<std::string_view, kNumBuiltinTypes> kNames = {
    "bool", "char", "i8",  "i16", "i32", "i64", "u8",
    "u16",  "u32",  "u64", "f32", "f64", "str", "any"};

}  // namespace

int BitWidth(TypeId type) {
  static constexpr std::array<int, 12> kWidths = {8, 32, 8, 16, 32, 64, 8, 16, 32, 64, 32, 64};
  return kWidths[type.index];
}

std::string_view BuiltinTypeName(TypeId type) { return kNames[type.index]; }

std::optional<TypeId> BuiltinTypeNamed(std::string_view name) {
  for (size_t i = 0; i < kNames.size(); ++i) {
    if (kNames[i] == name) return TypeId(i);
  }
  return std::nullopt;
}

}  // namespace reclaim
