#ifndef RECLAIM_ANALYSIS_BOUNDS_H_
#define RECLAIM_ANALYSIS_BOUNDS_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/inequalities.h"
#include "reclaim/analysis/shapes.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// The message of a `require` that stands for the check of an array.
inline constexpr std::string_view kOutOfBounds = "index out of bounds";

// The part of one axis that an instruction selects. A single index has `to` one above `from`.
struct Extent {
  MaybeLinear from, to;
  bool is_picked = false;
};
using Extents = absl::InlinedVector<Extent, 3>;

// Symbolic bounds of the i64 values and array sizes of a function. Each is a linear form, equal to
// it modulo 2^64, so a form that is proved to lie in range is the value itself. Facts come from
// branches, loop counters, passed checks, and divisions.
//
// Needs: no unreachable blocks. Answers are about the function as it was.
// Costs: near linear to build, and bounded for each question.
class Bounds {
 public:
  Bounds(const Module& module, const Function& function, FunctionAnalyses& analyses);

  const Shapes& shapes() const { return shapes_; }
  const Inequalities& facts() const { return facts_; }
  Point Before(InstId inst) const { return points_[inst]; }

  MaybeLinear Of(ValueId value) const {
    return forms_[value].empty() ? std::nullopt : MaybeLinear(forms_[value][0]);
  }
  Linear SizeOf(ValueId array, uint32_t axis) const { return forms_[array][axis]; }
  // For an `index`, `update`, `write`, `slice`, `window` or `paste`.
  Extents Selected(const Inst& inst) const;

  // Whether the instruction would pass its checks at `at`. For `same_shape` too.
  bool IsInBounds(const Inst& inst, Point at) const;
  bool AreEqual(const MaybeLinear& a, const MaybeLinear& b, Point at) const;
  // Whether `a` is at most `b`, for forms of values that are within the bounds of an array.
  bool IsAtMost(const MaybeLinear& a, const MaybeLinear& b, Point at) const;

  // `index + gap <= size`, of two u64 values, where `size` is known to be a size.
  struct RangeTest {
    ValueId index, size;
    int64_t gap;
    bool is_proved;
  };
  std::optional<RangeTest> AsRangeTest(ValueId condition, Point at) const;

  // The first sum that got no form for having too many terms, or null.
  const Inst* too_long() const { return too_long_; }

  struct Counter {
    uint32_t atom;
    // Atoms from this one on may differ between iterations.
    uint32_t first_inner_atom;
    bool is_finite;
  };
  // A parameter of the loop's header that moves the same way in every iteration.
  std::optional<Counter> CounterOf(BlockId header) const { return counters_[header]; }

 private:
  class Finder;

  const Module& module_;
  const Function& fn_;
  const Inst* too_long_ = nullptr;
  Shapes shapes_;
  Inequalities facts_;
  IdMap<InstId, Point> points_;
  // One for an i64, one per axis for an array.
  IdMap<ValueId, absl::InlinedVector<Linear, 1>> forms_;
  IdMap<BlockId, std::optional<Counter>> counters_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_BOUNDS_H_
