#ifndef RECLAIM_ANALYSIS_SHAPES_H_
#define RECLAIM_ANALYSIS_SHAPES_H_

#include <cstdint>
#include <vector>

#include "reclaim/ir/module.h"

namespace reclaim {

// Where the size of each axis of each array comes from, through updates, views and loops.
//
// Needs: no unreachable blocks.
// Costs: near linear.
class Shapes {
 public:
  // An integer value, or else an axis of an array whose size is not known in any other way. Its
  // definition dominates the array that was asked about.
  struct Source {
    ValueId value;
    int axis = -1;
  };

  Shapes(const Module& module, const Function& function);

  Source Of(ValueId array, uint32_t axis) const {
    return sources_[roots_[first_node_[array] + axis]];
  }

 private:
  IdMap<ValueId, uint32_t> first_node_;
  std::vector<Source> sources_;
  std::vector<uint32_t> roots_;
};

bool HasArrays(const Module& module, const Function& function);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_SHAPES_H_
