#ifndef RECLAIM_ANALYSIS_INTERNAL_UPDATES_H_
#define RECLAIM_ANALYSIS_INTERNAL_UPDATES_H_

#include "reclaim/analysis/value_flow.h"

namespace reclaim {

// Where values may be updated, or have a field that may be: by the instruction that uses them, or
// further on, in a callee or after a jump. Other references to a value should end before that.
//
// Needs: the closed stage.
// Costs: near linear.
class Updates {
 public:
  // Whether to reuse a cell counts as updating it.
  enum class Cells : uint8_t { kIgnored, kCounted };
  explicit Updates(const Module& module, Cells cells = Cells::kIgnored);

  // For each instruction, the operands that it updates or passes on to be. Empty if there are none.
  IdMap<InstId, ValueList> In(FuncId function) const;

 private:
  const ValueFlow flow_;
  const FlowMarks updated_;
};

// False if `Updates` would find nothing. This is much cheaper.
bool UpdatesAnything(const Module& module, Updates::Cells cells = Updates::Cells::kIgnored);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_UPDATES_H_
