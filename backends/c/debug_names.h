#ifndef RECLAIM_BACKENDS_C_DEBUG_NAMES_H_
#define RECLAIM_BACKENDS_C_DEBUG_NAMES_H_

#include <string>

#include "reclaim/backends/c/unit.h"

namespace reclaim::c {

// For each function with a body, a symbol that is its author's name if that is free, and otherwise
// begins with it.
IdMap<FuncId, std::string> AuthorsSymbols(const Module& module);

// Defines `rc_suspects`, the functions that a stack overflow may be blamed on (runtime/overflow.c).
std::string OverflowSuspects(const Unit& unit);

}  // namespace reclaim::c

#endif  // RECLAIM_BACKENDS_C_DEBUG_NAMES_H_
