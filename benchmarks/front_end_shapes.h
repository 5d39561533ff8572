#ifndef RECLAIM_BENCHMARKS_FRONT_END_SHAPES_H_
#define RECLAIM_BENCHMARKS_FRONT_END_SHAPES_H_

#include <string>
#include <string_view>

#include "absl/types/span.h"

namespace reclaim {

// A family of programs that compilers print, and that is awkward for a C compiler.
struct FrontEndShape {
  std::string_view name;
  // The text of a member with so many elements, functions or cases. Its `main` takes one number.
  std::string (*generate)(size_t count);
  // Roughly, for each of those.
  size_t instructions;
  size_t usual_count;
};

absl::Span<const FrontEndShape> FrontEndShapes();

}  // namespace reclaim

#endif  // RECLAIM_BENCHMARKS_FRONT_END_SHAPES_H_
