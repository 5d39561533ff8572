#ifndef RECLAIM_FRONTENDS_LEAN_ARRAY_MAPS_H_
#define RECLAIM_FRONTENDS_LEAN_ARRAY_MAPS_H_

#include "reclaim/frontends/lean/symbols.h"

namespace reclaim::lean {

// Lean's `Array.map` casts its array, and writes each result where it read the argument. That
// would give both one type. So each copy of that loop works on a map in progress instead, whose
// sides have a type each. The runtime keeps them in one array where their layouts agree.
//
//   %x = uget %a, %i                 %x = map_get %m, %i
//   %b = uset %a, %i, 0       =>     %n = map_vacate %m, %i        callers: map_begin %a
//   %c = uset %b, %i, %y             %o = map_put %n, %i, %y       at the end: map_end %m
void SeparateSidesOfMaps(Symbols& symbols);

}  // namespace reclaim::lean

#endif  // RECLAIM_FRONTENDS_LEAN_ARRAY_MAPS_H_
