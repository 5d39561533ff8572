#include "reclaim/analysis/internal/layout.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "reclaim/ir/views.h"

namespace reclaim {
Layouts::Layouts(const Module& module)
    : module_(module),
      has_shape_(module.num_types()),
      is_strided_(module.num_types()),
      is_watched_block_(module.num_types()),
      is_watched_cell_(module.num_ctors()),
      cells_(module.num_ctors()) {
  FindShapes();
  for (CtorId id : module.ctors()) {
    TypeList fields;
    for (const Field& field : module[id].fields) fields.push_back(field.type);
    if (IsWatched(id)) fields.push_back(kU32Type);
    if (!fields.empty())
      cells_[id] = Pack(fields, module.target.fixed_layouts            ? 8
                                : HasShape(module[id].type)            ? 6
                                : module.IsUniqueData(module[id].type) ? 0
                                                                       : 4);
  }
}

// Whatever meets `any` or C is released by code that does not know its type.
void Layouts::FindShapes() {
  IdMap<TypeId, bool> has_cell(module_.num_types());
  for (CtorId id : module_.ctors()) {
    if (!module_[id].fields.empty() && std::exchange(has_cell[module_[id].type], true))
      has_shape_[module_[id].type] = true;
  }
  for (FuncId id : module_.functions()) {
    const Function& fn = module_[id];
    if (fn.linkage != Linkage::kInternal) {
      for (ValueId param : fn.params()) has_shape_[fn.TypeOf(param)] = true;
      for (const Result& result : fn.results) has_shape_[result.type] = true;
    }
    fn.ForEachInst([&](const Inst& inst) {
      if (IsView(inst.op) && inst.op != Opcode::kFit) {
        const Type& array = module_[fn.TypeOf(inst.operands[0])];
        is_strided_[array.element] |= inst.op == Opcode::kTranspose
                                          ? AsAxis(inst).axis + 2 == array.rank()
                                          : AsSelection(inst).Picks(array.rank() - 1);
      }
      if (inst.has(kClosingCycle))
        (inst.op == Opcode::kSet ? is_watched_cell_[inst.ctor()]
                                 : is_watched_block_[fn.TypeOf(inst.operands[0])]) = true;
      if (inst.op == Opcode::kBox) has_shape_[fn.TypeOf(inst.operands[0])] = true;
      if (inst.op == Opcode::kConstruct && fn.TypeOf(inst.result()) == kAnyType)
        has_shape_[module_[inst.ctor()].type] = true;
    });
  }
}

uint32_t Layouts::SizeOf(TypeId type) const {
  if (IsScalar(type)) return std::max(BitWidth(type) / 8, 1);
  if (module_.IsEnum(type)) return module_.DataOf(type).ctors.size() <= 256 ? 1 : 4;
  // A block, an address, and a size and a stride for each axis.
  if (module_.Is(type, TypeKind::kArray))
    return 16 + 16 * module_[type].rank() - (HasUnitStride(type) ? 8 : 0);
  return module_.Is(type, TypeKind::kPointer) && !module_[type].is_static ? 16 : 8;
}

bool Layouts::BoxesOnHeap(TypeId type) const {
  return SizeOf(type) > 8 || (IsScalar(type) && SizeOf(type) == 8);
}

CellLayout Layouts::OfClosure(absl::Span<const TypeId> captured) const {
  return Pack(captured, 16);
}

CellLayout Layouts::Pack(absl::Span<const TypeId> fields, uint32_t header) const {
  std::vector<uint32_t> order(fields.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t i) {
    return std::pair(module_.IsReference(fields[i]), SizeOf(fields[i]));
  });
  CellLayout layout{(header + 7) / 8 * 8, std::vector<uint32_t>(fields.size())};
  // The rest of the header's last word fills from its end, which keeps each field aligned.
  uint32_t gap_end = layout.size;
  for (uint32_t i : order) {
    const uint32_t size = SizeOf(fields[i]);
    layout.offsets[i] = header + size <= gap_end ? (gap_end -= size)
                                                 : std::exchange(layout.size, layout.size + size);
  }
  layout.size = (layout.size + 7) / 8 * 8;
  return layout;
}

}  // namespace reclaim
