#ifndef RECLAIM_ANALYSIS_MOVE_GRAPH_H_
#define RECLAIM_ANALYSIS_MOVE_GRAPH_H_

#include <concepts>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "reclaim/base/check.h"
#include "reclaim/base/digraph.h"

namespace reclaim {

// One way in which a value gets from a node to another. An end that does not apply, or is of no
// interest to the client, is kNoNode.
struct FlowMove {
  enum class Kind : uint8_t {
    // `to` is `from`, or points into the same object:
    kCopy,      // in the same frame;
    kJump,      // as a block parameter or a phi;
    kArgument,  // as a parameter, in the call `label`;
    kReturn,    // as a result of the function;
    kResult,    // as what the call `label` gives, `from` being a result of the callee;
    kShare,     // in any frame, as with a global or a capture.
    kPut,       // `from` goes into the part `label` of `to`.
    kGet,       // `to` comes out of the part `label` of `from`.
    kHold,      // `to` keeps `from` alive, in no part that a kGet reads.
    kCode,      // `to` is a closure of the function `label`.
    kArrive,    // `to` comes from code that is not known.
    // `to` is only what the instruction computes:
    kUse,   // `from` is looked at;
    kLend,  // unknown code has `from` during a call, and may keep or change its parts;
    kLeak,  // unknown code may keep `from`.
  };
  // In the client's own numbers. The solvers only hand it back.
  struct Site {
    uint32_t function = kNoNode, instruction = kNoNode;
    // Which operand `from` is. For a jump, which edge it takes.
    uint32_t operand = kNoNode;
  };

  // Labels of parts. A closure is an object into which `apply` puts the arguments, and out of which
  // it gets the results; its code does the reverse.
  static constexpr uint32_t Field(uint32_t number) { return 4 * number; }
  static constexpr uint32_t Element(uint32_t number = 0) { return 4 * number + 1; }
  static constexpr uint32_t Argument(uint32_t position) { return 4 * position + 2; }
  static constexpr uint32_t Result(uint32_t position) { return 4 * position + 3; }

  Kind kind;
  uint32_t from = kNoNode, to = kNoNode, label = 0;
  Site site;

  // Whether `to` is `from`.
  bool is_identity() const {
    using enum Kind;
    return kind == kCopy || kind == kJump || kind == kShare || crosses_call();
  }
  bool crosses_call() const {
    return kind == Kind::kArgument || kind == Kind::kReturn || kind == Kind::kResult;
  }
  // The node that goes somewhere, and the node that comes from somewhere; or kNoNode.
  uint32_t departing() const { return kind == Kind::kGet ? kNoNode : from; }
  uint32_t arriving() const {
    return is_identity() || kind == Kind::kGet || kind == Kind::kArrive ? to : kNoNode;
  }
};

// What a solver is to make of a move.
enum class FlowTreatment : uint8_t {
  kIgnore,
  kFollow,
  // What departs is lost from sight, and what arrives may be anything that was. An object whose
  // part is read or written stays in sight.
  kLose,
};
using FlowPolicy = absl::FunctionRef<FlowTreatment(const FlowMove&)>;

class MoveGraph;

// What value flow asks of an IR. Values and functions are numbered from 0 across the program.
// `Describe` adds the moves.
template <typename P>
concept MoveProgram = requires(const P& program, uint32_t function, MoveGraph& graph) {
  { program.NumValues() } -> std::convertible_to<size_t>;
  { program.NumFunctions() } -> std::convertible_to<size_t>;
  { program.NumResults(function) } -> std::convertible_to<size_t>;
  { *program.Parameters(function).begin() } -> std::convertible_to<uint32_t>;
  program.Describe(graph);
};

// Where the values of a whole program can go. The nodes are its values, then the results of its
// functions, and then any that the client adds. `FlowClasses`, `FlowReach`, `FlowMarks` and
// `EscapeSolver` read it.
class MoveGraph {
 public:
  template <MoveProgram P>
  explicit MoveGraph(const P& program) : first_result_{static_cast<uint32_t>(program.NumValues())} {
    std::vector<Arc> params;
    for (uint32_t function = 0; function < program.NumFunctions(); ++function) {
      for (uint32_t param : program.Parameters(function)) params.push_back({function, param});
      first_result_.push_back(first_result_.back() + program.NumResults(function));
    }
    params_ = Digraph(num_functions(), params);
    size_ = first_result_.back();
    program.Describe(*this);
  }

  uint32_t AddNode() { return size_++; }
  // Gives the label for the arguments and results of one more call.
  uint32_t AddCall() { return num_calls_++; }
  void Add(const FlowMove& move) {
    RECLAIM_CHECK(
        (move.from < size_ || move.from == kNoNode) && (move.to < size_ || move.to == kNoNode),
        "both ends of a move are nodes");
    RECLAIM_CHECK(move.label < num_calls_ || (move.kind != FlowMove::Kind::kArgument &&
                                              move.kind != FlowMove::Kind::kResult),
                  "a call has a label from AddCall");
    if (move.from != kNoNode || move.arriving() != kNoNode ||
        (move.kind == FlowMove::Kind::kCode && move.to != kNoNode))
      moves_.push_back(move);
  }
  void Reserve(size_t moves) { moves_.reserve(moves); }

  uint32_t size() const { return size_; }
  uint32_t num_values() const { return first_result_[0]; }
  uint32_t num_functions() const { return first_result_.size() - 1; }
  uint32_t num_calls() const { return num_calls_; }
  absl::Span<const uint32_t> Parameters(uint32_t function) const { return params_[function]; }
  uint32_t NumResults(uint32_t function) const {
    return first_result_[function + 1] - first_result_[function];
  }
  uint32_t ResultNode(uint32_t function, size_t position) const {
    return first_result_[function] + position;
  }
  bool IsResultNode(uint32_t node) const {
    return node >= num_values() && node < first_result_.back();
  }

  // In the order in which they were added. Solvers name a move by its index.
  absl::Span<const FlowMove> moves() const { return moves_; }
  uint32_t IndexOf(const FlowMove& move) const { return &move - moves_.data(); }

 private:
  std::vector<uint32_t> first_result_;
  Digraph params_;
  uint32_t size_ = 0, num_calls_ = 0;
  std::vector<FlowMove> moves_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_MOVE_GRAPH_H_
