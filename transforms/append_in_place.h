#ifndef RECLAIM_TRANSFORMS_APPEND_IN_PLACE_H_
#define RECLAIM_TRANSFORMS_APPEND_IN_PLACE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

struct AppendInPlaceStats {
  int64_t strings = 0;
  int64_t arrays = 0;
};

// Lets `a ++ b` grow `a`, where the result may come round to be that operand again: through a loop,
// a recursion, a field or memory. If `a` is then unique, the cost is amortised to that of `b`. A
// string that has just been made is always grown.
//
//   %c = concat %a, %b            =>     %c = append %a, %b
//
//   %new = blank %n                      %c = resize %a, %n
//   %c = paste %new, 0..len, %a
//
// Elsewhere `++` goes on borrowing `a`, and an array can be built where it ends up. The elements of
// a literal that is appended are written directly. Arrays that may hold a destructor are left
// alone.
//
// Needs: the closed stage, with bounds checks removed, and simplified.
// Costs: near linear.
absl::StatusOr<AppendInPlaceStats> AppendInPlace(Module& module);

Pass AppendInPlacePass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_APPEND_IN_PLACE_H_
