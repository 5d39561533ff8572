#ifndef RECLAIM_ANALYSIS_INTERNAL_FLAT_RECORDS_H_
#define RECLAIM_ANALYSIS_INTERNAL_FLAT_RECORDS_H_

#include "reclaim/ir/module.h"

namespace reclaim {

// Whether the type has one constructor, whose fields are immutable scalars or such records, and at
// most eight scalars in all.
bool IsFlatRecord(const Module& module, TypeId type);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_FLAT_RECORDS_H_
