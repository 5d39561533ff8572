#ifndef RECLAIM_ANALYSIS_INTERNAL_SLOT_USES_H_
#define RECLAIM_ANALYSIS_INTERNAL_SLOT_USES_H_

#include <vector>

#include "reclaim/analysis/numbering.h"
#include "reclaim/base/digraph.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// How the address of each slot is used.
//
// Costs: linear.
class SlotUses {
 public:
  enum class Kind : uint8_t {
    kNoSlot,
    kLocal,       // Only loaded from and stored to, by its own function.
    kReadInside,  // Nested functions load from it too.
    kInMemory,    // They store to it, or the address is used in some other way.
  };

  explicit SlotUses(const Module& module);

  // The value must be older than this analysis.
  Kind Of(FuncId function, ValueId value) const { return kinds_[values_(function, value)]; }
  // Whether a nested function names the value, slot or not.
  bool IsCaptured(FuncId function, ValueId value) const {
    return captured_[values_(function, value)];
  }
  bool any_read_inside() const;

 private:
  ValueNumbering values_;
  std::vector<Kind> kinds_;
  std::vector<bool> captured_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_SLOT_USES_H_
