#ifndef RECLAIM_ANALYSIS_ESCAPE_H_
#define RECLAIM_ANALYSIS_ESCAPE_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "reclaim/analysis/escape_solver.h"
#include "reclaim/analysis/numbering.h"
#include "reclaim/analysis/value_flow.h"
#include "reclaim/ir/diagnostic.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Where the references of a module go, as a policy over value flow.
//
// A reference escapes when it is stored, put into an object,
// used by a nested function, or passed to a closure or to foreign code that may keep it. Passing it
// to a known function, round a loop, or back to the caller is followed instead.
//
// Costs: near linear.
class Escape {
 public:
  enum class Reach : uint8_t {
    kConfined,  // Only the block that makes it uses it.
    kShared,    // Other blocks do, or callees.
    kReturned,
    kEscapes,
  };

  explicit Escape(const Module& module);
  // For a client with rules of its own about which moves are escapes. `flow` must outlive this.
  Escape(const ValueFlow& flow, FlowPolicy policy);

  // For a parameter, this is the function's summary.
  Reach Of(FuncId function, ValueId value) const;
  bool Escapes(FuncId function, ValueId value) const {
    return solver_->Escapes(flow_->Node(function, value));
  }
  bool IsReturnedAs(FuncId function, ValueId value, size_t position) const {
    return solver_->IsReturnedAs(flow_->Node(function, value), position);
  }
  bool IsFresh(FuncId function, size_t position) const {
    return solver_->IsFresh(function.index, position);
  }
  // Whether the input frees it, or something that it flows to.
  bool IsFreedByHand(FuncId function, ValueId value) const {
    return freed_->Escapes(flow_->Node(function, value));
  }

  // The steps by which an escaping value gets out.
  std::vector<Note> Why(FuncId function, ValueId value) const;
  std::vector<const FlowMove*> Route(FuncId function, ValueId value) const;

 private:
  void Solve(FlowPolicy policy);

  std::shared_ptr<const ValueFlow> owned_;
  const ValueFlow* flow_;
  FlowMarks leaves_block_;
  std::optional<EscapeSolver> solver_;
  std::optional<EscapeSolver> freed_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_ESCAPE_H_
