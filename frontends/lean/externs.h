#ifndef RECLAIM_FRONTENDS_LEAN_EXTERNS_H_
#define RECLAIM_FRONTENDS_LEAN_EXTERNS_H_

#include <string_view>

#include "reclaim/frontends/lean/export_format.h"
#include "reclaim/ir/function.h"

namespace reclaim::lean {

// Whether we know what this C function of Lean's runtime does.
bool IsKnownPrimitive(std::string_view c_name);

// Whether Lean code may run on another thread because of this C function.
bool MayUseThreads(const Declaration& source, bool in_library);

// Whether it may depend on the exact bytes of an object, or on how that was allocated.
bool MayReadBytes(const Declaration& source, bool in_library);

// The `vacated_by` of a function that reads or writes an element or a reference; otherwise empty.
std::string_view VacaterFor(const Declaration& source);

// Says on the signature of a C function what Lean's own does not: what it keeps, updates, copies,
// observes, allocates and runs. One of the library's that we do not know may do all of that. One of
// the user's may keep what it borrows and update what it owns.
void DescribeExtern(const Declaration& source, bool in_library, Function& function);

}  // namespace reclaim::lean

#endif  // RECLAIM_FRONTENDS_LEAN_EXTERNS_H_
