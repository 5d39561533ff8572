#include "reclaim/ir/opcode.h"

#include <iterator>

#include "absl/container/flat_hash_map.h"

namespace reclaim {
namespace {

using opcode_table::kRows;

constexpr bool TableFollowsEnum() {
  for (size_t i = 0; i < std::size(kRows); ++i) {
    if (kRows[i].op != static_cast<Opcode>(i)) return false;
  }
  return kRows[std::size(kRows) - 1].op == Opcode::kUnreachable;
}
static_assert(TableFollowsEnum());

}  // namespace

std::optional<Opcode> OpcodeNamed(std::string_view name) {
  static const auto& by_name = *[] {
    auto* map = new absl::flat_hash_map<std::string_view, Opcode>;
    for (const OpcodeInfo& info : kRows) map->emplace(info.name, info.op);
    return map;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace reclaim
