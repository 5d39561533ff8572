#include "reclaim/analysis/internal/places.h"

#include "reclaim/ir/views.h"

namespace reclaim {

std::optional<PlaceAccess> AccessOf(const Module& module, const Inst& inst) {
  using enum Opcode;
  const absl::Span<const ValueId> all = inst.operands;
  if (inst.op == kGet || inst.op == kSet)
    return PlaceAccess{
        inst.op == kSet, all.first(1), true, {}, {inst.ctor(), AsField(inst).position}};
  if (inst.op == kLoad || inst.op == kIndex) return PlaceAccess{false, all, inst.op == kLoad};
  if (inst.op == kStore || inst.op == kUpdate)
    return PlaceAccess{true, all.first(all.size() - 1), inst.op == kStore};
  if (!IsCall(inst.op) || !module[inst.function()].vacated_by.valid()) return std::nullopt;
  const Function& callee = module[inst.function()];
  const size_t length = callee.pure ? 2 : 1;
  const bool writes = callee.writes_place();
  return PlaceAccess{writes, writes ? all.first(length) : all.last(length), !callee.pure,
                     callee.vacated_by};
}

ValueId WholeRead(const Module& module, const Inst& inst) {
  if (inst.op == Opcode::kField) return inst.operands[0];
  const std::optional<PlaceAccess> access = AccessOf(module, inst);
  return access && !access->writes && !access->is_cell ? access->path[0] : ValueId();
}

}  // namespace reclaim
