#ifndef RECLAIM_ANALYSIS_INTERNAL_ARRAY_PRODUCERS_H_
#define RECLAIM_ANALYSIS_INTERNAL_ARRAY_PRODUCERS_H_

#include <optional>
#include <string_view>
#include <vector>

#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/internal/counted_loops.h"
#include "reclaim/analysis/shapes.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// A nest of loops, one for each axis, that sets each element of an array once and reads none. That
// is what `tabulate`, `map` and `fill` are, and what many loops that people write are too.
struct Producer {
  // The outermost first.
  std::vector<const CountedLoop*> loops;
  // The array before the loops, and after them.
  ValueId initial, array;
  const Inst* update = nullptr;
  // The other parameters of the loop, such as the running value of a scan, by position.
  std::vector<size_t> state;

  // Why an element cannot be computed where it is read, or nothing. The rest is set only then.
  std::string_view obstacle;
  // Roughly in cycles: of an element, and of what decides whether it traps.
  int cost = 0, cost_of_checks = 0;
  bool reads_arrays = false;
  // The references that it uses.
  std::vector<ValueId> sources;
  // The instructions that may trap, with what they need, in order.
  std::vector<InstId> checks;
  // They run in every round, and need nothing that a branch or an inner loop gives.
  bool checks_are_straight = true;
};

// The producer whose outermost loop is `loop`.
//
// Costs: bounded.
std::optional<Producer> FindProducer(const Module& module, const Function& function,
                                     const CountedLoop& loop, const CountedLoops& loops,
                                     const Shapes& shapes, const Effects& effects);

// Roughly in cycles.
int CostOf(const Function& function, const Inst& inst);

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_INTERNAL_ARRAY_PRODUCERS_H_
