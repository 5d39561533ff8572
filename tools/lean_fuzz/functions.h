#ifndef RECLAIM_TOOLS_LEAN_FUZZ_FUNCTIONS_H_
#define RECLAIM_TOOLS_LEAN_FUZZ_FUNCTIONS_H_

#include "reclaim/tools/lean_fuzz/writer.h"

namespace reclaim::lean_fuzz {

// Each declares a function with a random body, and teaches `writer` to call it.

// Of any signature, with up to 20 parameters.
Declared DeclarePlainFunction(Writer& writer);
// Recursive, polymorphic or dependently typed, with the types and classes that it needs.
Declared DeclareSpecialFunction(Writer& writer);
// In a random stack of monads.
Declared DeclareMonadicFunction(Writer& writer);

}  // namespace reclaim::lean_fuzz

#endif  // RECLAIM_TOOLS_LEAN_FUZZ_FUNCTIONS_H_
