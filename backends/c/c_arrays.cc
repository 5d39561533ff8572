#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/backends/c/packed_objects.h"

namespace reclaim::c {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

std::string PackedObjects::ArrayToC(TypeId type, const std::string& array) {
  std::string sizes, strides;
  for (uint32_t axis = 0; axis < module_[type].rank(); ++axis) {
    const bool is_unit = axis + 1 == module_[type].rank() && unit_.layouts.HasUnitStride(type);
    StrAppend(&sizes, array, ".d", axis, ", ");
    StrAppend(&strides, is_unit ? "1" : StrCat(array, ".s", axis), ", ");
  }
  return Substitute("(reclaim_array){$0.data, {$1}, {$2}, 0}", array, sizes, strides);
}

std::string PackedObjects::ArrayFromC(TypeId type, const std::string& array, bool copies) {
  const uint32_t rank = module_[type].rank();
  const std::string name = StrCat("rc_from_c", unit_.names.Of(type)), c_type = unit_.Type(type);
  const bool needs_unit = unit_.layouts.HasUnitStride(type);
  if (unit_.IsNew(name)) {
    std::string members;
    for (uint32_t axis = 0; axis < rank; ++axis) StrAppend(&members, ", a.sizes[", axis, "]");
    for (uint32_t axis = 0; axis < rank - (needs_unit ? 1 : 0); ++axis)
      StrAppend(&members, ", a.strides[", axis, "]");
    unit_.Define(
        {c_type, name, "reclaim_array a, _Bool copies"},
        Substitute(
            "  const rc_obj block = rc_adopt_array(&a, $0, $1, copies$2);\n  return ($3){block, "
            "(char*)a.data$4};\n",
            rank, unit_.layouts.SizeOf(module_[type].element),
            needs_unit ? Substitute(" || (a.strides[$0] != 1 && a.sizes[$0] > 1)", rank - 1) : "",
            c_type, members));
  }
  return Substitute("$0($1, $2)", name, array, copies ? 1 : 0);
}

// Whether anything but the result could hold on to an array that C has lent for the call.
bool PackedObjects::MayKeepArrays(FuncId exported) {
  if (holds_arrays_.empty()) {
    holds_arrays_ =
        MayHold(module_, [&](TypeId type) { return module_.Is(type, TypeKind::kArray); });
    for (TypeId type : module_.types()) {
      if (module_.Is(type, TypeKind::kArray) && IsScalar(module_[type].element))
        holds_arrays_[type.index] = false;
    }
    for (GlobalId id : module_.globals())
      others_may_keep_arrays_ |= holds_arrays_[module_[id].type.index];
    for (FuncId id : module_.functions())
      others_may_keep_arrays_ |= module_[id].is_foreign() && SignatureHoldsArrays(id);
  }
  return others_may_keep_arrays_ || SignatureHoldsArrays(exported);
}

bool PackedObjects::SignatureHoldsArrays(FuncId id) const {
  TypeList types = module_[id].TypesOf(module_[id].params());
  for (const Result& result : module_[id].results) types.push_back(result.type);
  return std::ranges::any_of(types, [&](TypeId type) -> bool { return holds_arrays_[type.index]; });
}

}  // namespace reclaim::c
