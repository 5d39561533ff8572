#ifndef RECLAIM_TRANSFORMS_MAKE_CONSTANTS_H_
#define RECLAIM_TRANSFORMS_MAKE_CONSTANTS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

struct MakeConstantsStats {
  int64_t constants = 0;
};

// Makes static data of each cell whose fields are all constants.
//
//   %zero = construct Num (const 0)     =>     %zero = construct[constant] Num (const 0)
//
// Needs: the closed stage.
// Costs: linear.
absl::StatusOr<MakeConstantsStats> MakeConstants(Module& module, Remarks* remarks = nullptr);

Pass MakeConstantsPass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_MAKE_CONSTANTS_H_
