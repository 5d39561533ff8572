#ifndef RECLAIM_ANALYSIS_INTERNAL_PLACES_H_
#define RECLAIM_ANALYSIS_INTERNAL_PLACES_H_

#include <optional>
#include <utility>

#include "reclaim/ir/module.h"

namespace reclaim {

// A read or a write of a cell of memory, a mutable field or an element, by an instruction of ours
// or by a foreign function that says `vacated_by`.
struct PlaceAccess {
  bool writes;
  // The cell or the object; or the array, and then the indices.
  absl::Span<const ValueId> path;
  bool is_cell;
  // What empties such a place, if it is foreign.
  NameId vacated_by;
  // Of a mutable field.
  std::pair<CtorId, uint64_t> field;
};

std::optional<PlaceAccess> AccessOf(const Module& module, const Inst& inst);

// The record or array that `inst` reads a field or an element of, if it does.
ValueId WholeRead(const Module& module, const Inst& inst);

// The same for the instruction that gives `part`.
inline ValueId WholeOf(const Module& module, const Function& function, ValueId part) {
  return function[part].inst.valid() ? WholeRead(module, function[function[part].inst]) : ValueId();
}

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_PLACES_H_
