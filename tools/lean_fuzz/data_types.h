#ifndef RECLAIM_TOOLS_LEAN_FUZZ_DATA_TYPES_H_
#define RECLAIM_TOOLS_LEAN_FUZZ_DATA_TYPES_H_

#include "reclaim/tools/lean_fuzz/writer.h"

namespace reclaim::lean_fuzz {

// Each declares a random type with its instances, and teaches `writer` to build it, take it apart
// and update it.
Declared DeclareEnumeration(Writer& writer);
Declared DeclareStructure(Writer& writer);
Declared DeclareInductive(Writer& writer);

}  // namespace reclaim::lean_fuzz

#endif  // RECLAIM_TOOLS_LEAN_FUZZ_DATA_TYPES_H_
