#ifndef RECLAIM_FRONTENDS_LEAN_EXTERNS_H_
#define RECLAIM_FRONTENDS_LEAN_EXTERNS_H_

#include "reclaim/frontends/lean/export_format.h"
#include "reclaim/ir/function.h"

namespace reclaim::lean {

// Says on the signature of a C function what Lean's own does not: what it keeps, updates, observes
// and allocates. One that is not of Lean's runtime may do all that its signature allows.
void DescribeExtern(const Declaration& source, Function& function);

}  // namespace reclaim::lean

#endif  // RECLAIM_FRONTENDS_LEAN_EXTERNS_H_
