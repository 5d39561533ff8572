#ifndef RECLAIM_ANALYSIS_ESCAPE_SOLVER_H_
#define RECLAIM_ANALYSIS_ESCAPE_SOLVER_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "reclaim/analysis/flow_summaries.h"
#include "reclaim/base/digraph.h"

namespace reclaim {

// How references move through a whole program, in the client's own numbering: values and functions
// are numbered from 0 across the program. kNoNode in a list stands for a value that holds no
// reference.
class EscapeFacts {
 public:
  // `to` may carry whatever `from` carries: a copy, address arithmetic, a block argument.
  void Flow(uint32_t from, uint32_t to) { moves_.push_back({FlowMove::Kind::kCopy, from, to}); }
  // What `value` carries is lost from sight. `reason` is the client's, and comes back in answers.
  void Escape(uint32_t value, uint32_t reason) {
    moves_.push_back({FlowMove::Kind::kLeak, value, kNoNode, 0, {.instruction = reason}});
  }
  // `value` may carry something that the program did not just allocate, such as a loaded pointer.
  void Unknown(uint32_t value) { moves_.push_back({FlowMove::Kind::kArrive, kNoNode, value}); }
  // `value` is stored in a field of `object`; number all fields 0 to tell none apart. It is
  // followed to the loads if no other frame can see the object, and otherwise escapes for `reason`.
  void Store(uint32_t value, uint32_t object, uint32_t field, uint32_t reason) {
    moves_.push_back(
        {FlowMove::Kind::kPut, value, object, FlowMove::Field(field), {.instruction = reason}});
  }
  void Load(uint32_t object, uint32_t field, uint32_t result) {
    moves_.push_back({FlowMove::Kind::kGet, object, result, FlowMove::Field(field)});
  }
  void Parameter(uint32_t function, uint32_t position, uint32_t value) {
    params_.push_back({function, position, value});
  }
  void Return(uint32_t function, uint32_t position, uint32_t value) {
    returns_.push_back({function, position, value});
  }
  void Call(uint32_t callee, std::vector<uint32_t> arguments, std::vector<uint32_t> results) {
    calls_.push_back({callee, std::move(arguments), std::move(results)});
  }

 private:
  friend class EscapeSolver;
  struct Port {
    uint32_t function, position, value;
  };
  struct CallSite {
    uint32_t callee;
    std::vector<uint32_t> arguments, results;
  };

  std::vector<FlowMove> moves_;
  std::vector<Port> params_, returns_;
  std::vector<CallSite> calls_;
};

// What the escape solver asks of an IR.
template <typename P>
concept EscapeProgram = requires(const P& program, EscapeFacts& facts) {
  { program.NumValues() } -> std::convertible_to<size_t>;
  { program.NumFunctions() } -> std::convertible_to<size_t>;
  program.Describe(facts);
};

// Which values escape, and which are returned. The answers for a function's parameters are its
// summary. Calls use only that, so a function that returns its argument mixes up no callers.
//
// Gives: the least solution, through any recursion. Results past the 63rd are not told apart.
// Costs: linear in the facts, times the number of results of a function.
class EscapeSolver {
 public:
  EscapeSolver(size_t num_values, size_t num_functions, const EscapeFacts& facts);
  template <EscapeProgram P>
  explicit EscapeSolver(const P& program)
      : EscapeSolver(program.NumValues(), program.NumFunctions(), FactsOf(program)) {}

  // Over any graph: a value escapes if it can get to a move that the policy loses, or that cannot
  // be followed. A reason is then the instruction of that move.
  EscapeSolver(const MoveGraph& graph, FlowPolicy policy);

  // Being returned is no escape.
  bool Escapes(uint32_t value) const { return escaping_.Has(value); }
  // Whether the value's own function may return it.
  bool IsReturned(uint32_t value) const { return returned_[value] != 0; }
  bool IsReturnedAs(uint32_t value, uint32_t position) const {
    return (returned_[value] & ResultBit(position)) != 0;
  }
  // Whether that result is always an allocation made during the call, which the callee did not
  // keep.
  bool IsFresh(uint32_t function, uint32_t position) const {
    return (stale_[function] & ResultBit(position)) == 0;
  }

  struct Path {
    // From the value asked about to the one that escapes directly. It goes into callees.
    std::vector<uint32_t> values;
    uint32_t reason;
  };
  // The value must escape.
  Path Why(uint32_t value) const;
  // The same way as moves of the graph, the one that loses it last.
  std::vector<uint32_t> Route(uint32_t value) const;

 private:
  template <EscapeProgram P>
  static EscapeFacts FactsOf(const P& program) {
    EscapeFacts facts;
    program.Describe(facts);
    return facts;
  }
  class Facts;

  uint32_t num_values_;
  std::vector<uint64_t> returned_;
  FlowMarks escaping_;
  std::vector<uint32_t> reasons_;
  std::vector<uint64_t> stale_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_ESCAPE_SOLVER_H_
