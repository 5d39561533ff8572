#ifndef RECLAIM_BACKENDS_C_SMALL_NUMBERS_H_
#define RECLAIM_BACKENDS_C_SMALL_NUMBERS_H_

#include <map>

#include "reclaim/ir/scheme.h"

namespace reclaim::c {

// A number of type `any` is nearly always an immediate, yet each operation and each release would
// test that again. So code that repeats, and is mostly such arithmetic, is emitted twice. In the
// fast copy each number is tested once, where it is made, and is not counted. One that is no
// immediate sends control to the same place in the plain copy, which has the same variables.
//
//   loop:  if (i and n are immediates) goto fast;      fast:  j = add(i, 1);
//          j = add(i, 1);                                     if (j is a cell) goto after;
//   after: release(i); ...                                    ...
//
// This finds those regions of one function, and its numbers: what the scheme of a foreign function
// calls one, and what shares a block parameter with such.
//
// Needs: the explicit stage, and fixed layouts.
// Costs: near linear.
class SmallNumbers {
 public:
  SmallNumbers() = default;
  // If the function `repeats`, all of it can be a region; otherwise only loops can.
  SmallNumbers(const Module& module, const Function& function, bool repeats);

  bool IsNumber(ValueId value) const { return is_number_[value]; }
  // The only block through which the fast copy of this block is entered, if it has one.
  BlockId RegionOf(BlockId block) const {
    return region_.covers(block) ? region_[block] : BlockId();
  }
  // The numbers that are there when a region starts.
  const ValueList& Given(BlockId region) const { return given_.at(region); }

 private:
  void FindNumbers(const Module& module, const Function& function);
  void FindRegions(const Function& function, bool repeats);

  IdMap<ValueId, bool> is_number_;
  IdMap<BlockId, BlockId> region_;
  std::map<BlockId, ValueList> given_;
};

}  // namespace reclaim::c

#endif  // RECLAIM_BACKENDS_C_SMALL_NUMBERS_H_
