#ifndef RECLAIM_TRANSFORMS_MAP_IN_PLACE_H_
#define RECLAIM_TRANSFORMS_MAP_IN_PLACE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

struct MapInPlaceStats {
  int64_t arrays_overwritten = 0;
};

// Writes the result of a `map` over an input that dies there, if each element is read only for its
// own place.
//
//   %b = blank (dim %a)
//   for i: %b[i] = f(%a[i])      =>      for i: %a[i] = f(%a[i])
//
// The function must have made the input itself, and let nothing else refer to it, so that no update
// becomes a copy.
//
// Needs: the closed stage, best after the other passes on loops.
// Costs: near linear.
absl::StatusOr<MapInPlaceStats> MapInPlace(Module& module, Remarks* remarks = nullptr);

Pass MapInPlacePass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_MAP_IN_PLACE_H_
