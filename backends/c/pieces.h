#ifndef RECLAIM_BACKENDS_C_PIECES_H_
#define RECLAIM_BACKENDS_C_PIECES_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "reclaim/analysis/internal/frequencies.h"
#include "reclaim/backends/c/limits.h"
#include "reclaim/backends/c/listing.h"

namespace reclaim::c {

// Some instructions of a block.
struct Stretch {
  BlockId block;
  size_t from = 0, to = 0;
  // It calls what it would otherwise inline: allocation, counting, and the runtime's primitives.
  bool is_compact = false;
};

// What becomes one C function. Nearly every function is one piece.
struct Piece {
  // In reverse postorder.
  std::vector<Stretch> stretches;
  Effort effort = Effort::kFull;
};

using Pieces = IdMap<FuncId, std::vector<Piece>>;

// A C compiler takes longer for a long function than for its parts, and five times as long to
// optimise as not to. So this cuts long functions, round their loops, and gives each piece the
// effort that its frequency deserves:
//
//   does not repeat      plain, and so are the helpers that such blocks of other pieces call
//   one loop deep        full, unless there is very much of that; then light, but for the busiest
//   deeper               full, except in a nest of dozens of loops
//
// Costs: near linear.
Pieces PlanPieces(const Module& module, const Frequencies& frequencies, const Limits& limits,
                  Optimize optimize, absl::FunctionRef<bool(FuncId)> stays_whole);

}  // namespace reclaim::c

#endif  // RECLAIM_BACKENDS_C_PIECES_H_
