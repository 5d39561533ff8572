#ifndef RECLAIM_ANALYSIS_OVERLAP_H_
#define RECLAIM_ANALYSIS_OVERLAP_H_

#include <cstdint>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "reclaim/analysis/bounds.h"
#include "reclaim/analysis/last_use.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// A strided set of elements: a range along each axis of a root array.
struct Box {
  ValueId root;
  Extents extents;
  // For a view, the axis of the root that each of its own axes runs along.
  absl::InlinedVector<uint32_t, 3> axes;
};

// Which elements views and accesses cover, and whether two such sets can meet. Arrays with
// different roots are taken to be apart, which holds if one of them is unique.
//
// Costs: bounded for each question.
class Overlap {
 public:
  // Each question walks the chain of views, which could otherwise take N² steps.
  static constexpr size_t kMaxViews = 16;

  Overlap(const Module& module, const Function& function, const Bounds& bounds,
          const LastUse& last_use)
      : module_(module), fn_(function), bounds_(bounds), last_use_(last_use) {}

  Box OfView(ValueId array) const;
  // What operand `position` of `inst` reads or writes.
  Box OfAccess(const Inst& inst, size_t position) const;
  // The same for an access within the array that `inst` uses, if that lay in `box`.
  Box Within(Box box, const Inst& inst) const;
  ValueId RootOf(ValueId array) const;

  // From now on, takes the root `array` to lie in `box`.
  void Place(ValueId array, Box box) { placed_[array] = std::move(box); }

  // Both must be in bounds, and their values defined at `at`.
  bool MayOverlap(const Box& a, const Box& b, Point at) const;

  // The longer chains that were asked about.
  const std::set<Location>& too_deep() const { return too_deep_; }

 private:
  mutable std::set<Location> too_deep_;
  const Module& module_;
  const Function& fn_;
  const Bounds& bounds_;
  const LastUse& last_use_;
  absl::flat_hash_map<ValueId, Box> placed_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_OVERLAP_H_
