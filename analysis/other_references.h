#ifndef RECLAIM_ANALYSIS_OTHER_REFERENCES_H_
#define RECLAIM_ANALYSIS_OTHER_REFERENCES_H_

#include <optional>
#include <vector>

#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/flow_marks.h"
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
  // Whether that origin is only one of several that fit.
  bool IsGuess(FuncId function, InstId consumer) const;
  // How many of the loops round the consumer do not repeat the copy: one if the other reference
  // only comes in from before a loop, and all if it is that of a string literal.
  uint32_t LoopsSpared(FuncId function, InstId consumer) const;

 private:
  class Describer;

  struct Reason {
    std::vector<Note> notes;
    bool is_guess = false;
    bool enters_loop = false, is_literal = false;
  };
  std::vector<FlowMarks::Step> Chain(FuncId function, InstId consumer) const;

  // The node of each consumer, by function and instruction.
  std::vector<IdMap<InstId, std::optional<uint32_t>>> consumers_;
  // The `move` of a step names one of these.
  std::vector<Reason> reasons_;
  FlowMarks shared_;
  // The same, but for what comes into a loop from before it.
  FlowMarks shared_anew_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_OTHER_REFERENCES_H_
