#ifndef RECLAIM_TRANSFORMS_BUFFERIZE_H_
#define RECLAIM_TRANSFORMS_BUFFERIZE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"

namespace reclaim {

struct BufferizeStats {
  int64_t slots_allocated = 0;
  int64_t tail_calls_demoted = 0;
};

// Makes all memory explicit, and fixes which calls leave their frame.
//
//   %x = slot     =>     %x = alloc[implicit] 1
//
// A tail call that lies on no cycle of tail calls cannot make the stack grow without bound. It
// becomes a call and a return, which lets it borrow from the frame.
//
// Needs: the closed stage.
// Gives: the buffered stage, without unreachable blocks.
// Costs: linear.
absl::StatusOr<BufferizeStats> Bufferize(Module& module);

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_BUFFERIZE_H_
