#ifndef RECLAIM_ANALYSIS_OTHER_REFERENCES_H_
#define RECLAIM_ANALYSIS_OTHER_REFERENCES_H_

#include <optional>
#include <vector>

#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/numbering.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Whether the object that an update or a `take` consumes may have another reference, and how that
// came about. It follows the retains that the passes wrote, through blocks, calls and fields.
//
// Needs: the explicit stage, checked.
// Gives: a safe answer up to the first copy. It tells fields apart by their constructor only, and
//        knows nothing of what comes from closures, memory or C. The result of a foreign function
//        that says `no_copy` is empty, so sharing it costs nothing and is not reported.
// Costs: near linear.
class OtherReferences {
 public:
  // For the whole program; or for the calls of `from` whose arguments are unique all the way down.
  explicit OtherReferences(const Module& module, FuncId from = {});

  // From the use back to the origin of the other reference. Nothing if there is none.
  std::optional<std::vector<Note>> Of(FuncId function, InstId consumer) const;

 private:
  class Describer;

  // How sharing gets to a node: from another one, or from nowhere if it starts there.
  struct Step {
    uint32_t from = kNoNode, to = kNoNode;
    std::vector<Note> notes;
  };

  const ValueNumbering values_;
  // The node of each consumer, by function and instruction.
  std::vector<IdMap<InstId, std::optional<uint32_t>>> consumers_;
  std::vector<Step> steps_;
  // The step by which each node was reached first.
  std::vector<uint32_t> reached_by_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_OTHER_REFERENCES_H_
