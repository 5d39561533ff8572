#include "reclaim/analysis/internal/flat_records.h"

namespace reclaim {

bool IsFlatRecord(const Module& module, TypeId type) {
  // Larger ones are cheaper to share than to copy. The second bound also ends a recursive type.
  constexpr int kMaxScalars = 8, kMaxRecords = 8;
  if (!module.Is(type, TypeKind::kData)) return false;
  int scalars = 0, records = 0;
  for (TypeList work = {type}; !work.empty();) {
    const TypeId next = work.back();
    work.pop_back();
    if (IsScalar(next) ? ++scalars > kMaxScalars
                       : ++records > kMaxRecords || !module.Is(next, TypeKind::kData))
      return false;
    if (IsScalar(next)) continue;
    if (module.DataOf(next).ctors.size() != 1 || module.HasIdentity(next)) return false;
    const Constructor& ctor = module[module.DataOf(next).ctors[0]];
    if (ctor.fields.empty() || ctor.fields.size() > kMaxScalars) return false;
    for (const Field& field : ctor.fields) work.push_back(field.type);
  }
  return true;
}

}  // namespace reclaim
