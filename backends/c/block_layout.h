#ifndef RECLAIM_BACKENDS_C_BLOCK_LAYOUT_H_
#define RECLAIM_BACKENDS_C_BLOCK_LAYOUT_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "reclaim/backends/c/pieces.h"

namespace reclaim::c {

// Follows the stretches of a piece as they are written, and spares jumps and labels.
//
//   if (c) goto b1; else goto b2;          if (c) {
//   b1: return 1;                   =>     return 1;
//   b2: return 2;                          } return 2;
class BlockLayout {
 public:
  // The C function starts with the first stretch if `is_entered_at_top`.
  BlockLayout(const Function& fn, FuncId id, bool is_entered_at_top);

  void Start(absl::Span<const Stretch> stretches);
  // What precedes the next stretch.
  std::string Next(const std::string& label);
  // What ends it. `go` gives the usual code of an edge.
  std::string Choice(const std::string& condition, const Edge& yes, const Edge& no,
                     absl::FunctionRef<std::string(const Edge&)> go);

 private:
  // The number of the stretch that `edge` leads to, if it passes nothing and stays in the piece.
  std::optional<size_t> Target(const Edge& edge) const;

  IdMap<BlockId, uint32_t> ways_in_;
  absl::Span<const Stretch> stretches_;
  absl::flat_hash_map<BlockId, size_t> numbers_;
  size_t next_ = 0;
  bool falls_through_;
  // For each brace that is open, the stretch before which it closes.
  std::vector<size_t> open_;
};

}  // namespace reclaim::c

#endif  // RECLAIM_BACKENDS_C_BLOCK_LAYOUT_H_
