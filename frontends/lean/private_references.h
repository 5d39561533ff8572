#ifndef RECLAIM_FRONTENDS_LEAN_PRIVATE_REFERENCES_H_
#define RECLAIM_FRONTENDS_LEAN_PRIVATE_REFERENCES_H_

#include "reclaim/frontends/lean/symbols.h"

namespace reclaim::lean {

// Lean marks whatever is put into a global `IO.Ref` as shared between threads, and such an object
// is never unique again. This gives plain accessors to the references that no task can reach: all
// of them if the program `uses_threads` nowhere; otherwise the globals that are new references, are
// only accessed directly, and are named by no code that a closure, an export or a lazy constant
// leads to.
//
// Costs: linear.
void UsePrivateReferences(Symbols& symbols, bool uses_threads);

}  // namespace reclaim::lean

#endif  // RECLAIM_FRONTENDS_LEAN_PRIVATE_REFERENCES_H_
