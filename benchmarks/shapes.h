#ifndef RECLAIM_BENCHMARKS_SHAPES_H_
#define RECLAIM_BENCHMARKS_SHAPES_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/types/span.h"

namespace reclaim {

// A family of programs that is awkward for some analysis or pass.
struct Shape {
  std::string_view name;
  // The text of a member with roughly this many instructions.
  std::string (*generate)(size_t instructions);
};

absl::Span<const Shape> AllShapes();

// The shape `many_slots` or `few_slots` for LLVM, with its slots as allocas.
std::string DiamondsForLlvm(size_t instructions, bool many_slots);

}  // namespace reclaim

#endif  // RECLAIM_BENCHMARKS_SHAPES_H_
