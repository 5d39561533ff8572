#ifndef RECLAIM_TRANSFORMS_BUFFERIZE_H_
#define RECLAIM_TRANSFORMS_BUFFERIZE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/pass.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

struct BufferizeStats {
  int64_t slots_allocated = 0;
  int64_t tail_calls_demoted = 0;
  int64_t updates_in_place = 0;
  int64_t updates_tested = 0;
};

// Makes all memory explicit, and fixes which calls leave their frame.
//
//   %x = slot     =>     %x = alloc[implicit] 1
//
// An update of an array becomes a write. If the array is not known to be unique, `make_unique`
// comes first, and copies it if it is shared.
//
//   %b = update %a, %i, %v     =>     %b = make_unique %a
//   %c = update %b, %j, %w            write %b, %i, %v
//                                     write %b, %j, %w
//
// An array parameter that is only read becomes `scoped`, so lending an array leaves it unique.
// One to which a recursion passes new arrays does not, so that each can die before the next call.
//
// A tail call that lies on no cycle of tail calls cannot make the stack grow without bound. It
// becomes a call and a return, which lets it borrow from the frame.
//
// Needs: the closed stage.
// Gives: the buffered stage, without unreachable blocks.
// Costs: linear.
absl::StatusOr<BufferizeStats> Bufferize(Module& module, Remarks* remarks = nullptr);

Pass BufferizePass();

}  // namespace reclaim

#endif  // RECLAIM_TRANSFORMS_BUFFERIZE_H_
