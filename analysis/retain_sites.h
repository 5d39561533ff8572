#ifndef RECLAIM_ANALYSIS_RETAIN_SITES_H_
#define RECLAIM_ANALYSIS_RETAIN_SITES_H_

#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "reclaim/analysis/numbering.h"
#include "reclaim/analysis/value_flow.h"
#include "reclaim/base/digraph.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// By node: the borrowed parameters to which their function may make a reference that it keeps.
std::vector<bool> FindKeptParams(const ValueFlow& flow);
inline std::vector<bool> FindKeptParams(const Module& module, const ValueNumbering& /*values*/) {
  return FindKeptParams(ValueFlow(module));
}

// The places where one function of the explicit stage gives an object another reference. Searches
// are short, and assume the worst where they give up.
class RetainSites {
 public:
  // `keeps` says the same as `FindKeptParams`.
  RetainSites(const Module& module, const Function& function,
              absl::FunctionRef<bool(FuncId, ValueId)> keeps);

  // A retain that only moves a part out of `whole`, which gives the part up at `consumer`, before
  // the part is used.
  struct Move {
    ValueId whole;
    InstId consumer;
  };
  Move MoveOf(InstId retain) const;

  // Whether the place that `read` gets its result from is emptied before the result is handed on.
  bool IsMovedOut(InstId read) const;

  // How to speak of `value`: by its name, by that of the variable that it is a state of, or so.
  std::string NameOf(ValueId value, std::string_view otherwise) const;

  // Who else holds what this retains.
  std::vector<Note> Why(InstId retain) const;

  // A place on the way to `inst` where `value`, or a part of it, got a reference that may last.
  std::optional<Note> Before(ValueId value, InstId inst) const;

 private:
  // What `value` is borrowed from, or none.
  ValueId Lender(ValueId value) const;
  bool Vacates(const Inst& inst, const Inst& read) const;
  bool MayReach(InstId from, InstId to, ValueId value) const;
  // The first use of `value` after `inst`.
  const Inst* NextUse(ValueId value, InstId inst) const;

  const Module& module_;
  const Function& fn_;
  const Digraph successors_;
  IdMap<InstId, uint32_t> position_;
  // For each owned value, the instructions that share it or an array or cell inside it.
  IdMap<ValueId, std::vector<InstId>> sharers_;
  IdMap<ValueId, ValueList> lenders_;
  IdMap<ValueId, ValueId> named_as_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_RETAIN_SITES_H_
