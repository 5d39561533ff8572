#ifndef RECLAIM_ANALYSIS_INTERNAL_LAYOUT_H_
#define RECLAIM_ANALYSIS_INTERNAL_LAYOUT_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Where the fields of an object stand, in bytes from its start.
struct CellLayout {
  uint32_t size = 0;
  std::vector<uint32_t> offsets;
};

// How objects are laid out in memory.
//
// A cell starts with a 32-bit count, unless its type is unique. A 16-bit shape follows only if the
// type alone cannot tell which constructor it is. Fields fill the gaps, widest first, so that
// `Cons(i32, List)` takes 16 bytes. With fixed layouts the header is 8 bytes, and references
// precede scalars, widest first.
//
// Costs: linear.
class Layouts {
 public:
  // Before the elements of a block or the text of a string.
  static constexpr uint32_t kBlockHeader = 16;

  explicit Layouts(const Module& module);

  // The constructor must have fields.
  const CellLayout& Of(CtorId ctor) const { return cells_[ctor]; }
  // After the header and the code pointer.
  CellLayout OfClosure(absl::Span<const TypeId> captured) const;
  bool HasShape(TypeId data) const { return has_shape_[data]; }
  // Whether a write to a block of this type, or to such a cell, may close a cycle. The object then
  // has 32 bits for its place among those that are watched: a cell's last offset says where.
  bool IsWatched(TypeId pointer) const { return is_watched_block_[pointer]; }
  bool IsWatched(CtorId ctor) const { return is_watched_cell_[ctor]; }
  // Whether the last axis of every array with these elements has stride 1, which is then not
  // stored.
  bool HasUnitStride(TypeId array) const { return !is_strided_[module_[array].element]; }
  // Of a value in a field or in memory.
  uint32_t SizeOf(TypeId type) const;
  // Whether boxing a value of the type may need a cell of its own.
  bool BoxesOnHeap(TypeId type) const;

 private:
  void FindShapes();
  CellLayout Pack(absl::Span<const TypeId> fields, uint32_t header) const;

  const Module& module_;
  IdMap<TypeId, bool> has_shape_;
  IdMap<TypeId, bool> is_strided_;
  IdMap<TypeId, bool> is_watched_block_;
  IdMap<CtorId, bool> is_watched_cell_;
  IdMap<CtorId, CellLayout> cells_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_LAYOUT_H_
