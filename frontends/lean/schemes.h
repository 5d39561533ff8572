#ifndef RECLAIM_FRONTENDS_LEAN_SCHEMES_H_
#define RECLAIM_FRONTENDS_LEAN_SCHEMES_H_

#include <string_view>

namespace reclaim::lean {

// The scheme (ir/scheme.h) of the function of Lean's runtime that has this C name; or empty, if
// what it gets and gives must keep Lean's layouts.
std::string_view SchemeOfPrimitive(std::string_view c_name);

}  // namespace reclaim::lean

#endif  // RECLAIM_FRONTENDS_LEAN_SCHEMES_H_
