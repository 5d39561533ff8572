#include "reclaim/analysis/escape_solver.h"

#include <optional>

#include "absl/container/flat_hash_map.h"
#include "reclaim/analysis/flow_classes.h"

namespace reclaim {
namespace {

using Kind = FlowMove::Kind;
using Step = FlowMarks::Step;

// The steps of a graph under a policy. Objects that never leave their frame are looked into, and
// get a node for each part.
class Steps {
 public:
  Steps(const MoveGraph& graph, FlowPolicy policy)
      : size(graph.size()), graph_(graph), policy_(policy) {
    for (const FlowMove& move : graph.moves()) {
      const FlowTreatment treatment = policy(move);
      if (treatment == FlowTreatment::kLose ||
          (treatment == FlowTreatment::kFollow && !Follow(move)))
        Lose(move);
    }
  }

  uint32_t size;
  FramedSteps framed;
  // Both start at a node.
  std::vector<Step> escapes, unknown;

 private:
  void Lose(const FlowMove& move) {
    if (move.departing() != kNoNode)
      escapes.push_back({kNoNode, move.departing(), graph_.IndexOf(move)});
    if (move.arriving() != kNoNode) unknown.push_back({kNoNode, move.arriving(), kNoNode});
  }

  // False if it cannot be.
  bool Follow(const FlowMove& move) {
    if (move.kind == Kind::kUse || move.kind == Kind::kLend || move.kind == Kind::kCode)
      return true;
    if (move.from == kNoNode || move.to == kNoNode || move.kind == Kind::kShare ||
        move.kind == Kind::kLeak)
      return false;
    if (move.kind != Kind::kPut && move.kind != Kind::kGet) {
      framed.Add(move, graph_.IndexOf(move));
      return true;
    }
    const uint32_t object = move.kind == Kind::kPut ? move.to : move.from;
    if (Classes().HasExposedParts(object)) return false;
    const auto [place, added] = places_.try_emplace({Classes().ClassOf(object), move.label}, size);
    size += added ? 1 : 0;
    framed.level.push_back({move.kind == Kind::kPut ? move.from : place->second,
                            move.kind == Kind::kPut ? place->second : move.to,
                            graph_.IndexOf(move)});
    return true;
  }

  // Whatever another frame can see counts as exposed.
  const FlowClasses& Classes() {
    if (classes_) return *classes_;
    std::vector<uint32_t> params;
    for (uint32_t function = 0; function < graph_.num_functions(); ++function) {
      std::ranges::copy_if(graph_.Parameters(function), std::back_inserter(params),
                           [](uint32_t param) { return param != kNoNode; });
    }
    const auto within_frames = [&](const FlowMove& move) {
      const FlowTreatment treatment = policy_(move);
      const bool leaves =
          move.crosses_call() || move.kind == Kind::kShare || move.kind == Kind::kHold;
      return treatment == FlowTreatment::kFollow && leaves ? FlowTreatment::kLose : treatment;
    };
    return classes_.emplace(graph_, within_frames, params);
  }

  const MoveGraph& graph_;
  const FlowPolicy policy_;
  std::optional<FlowClasses> classes_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, uint32_t> places_;
};

}  // namespace

// The facts as a `MoveProgram`. The instruction of a move is the client's reason.
class EscapeSolver::Facts {
 public:
  Facts(size_t num_values, size_t num_functions, const EscapeFacts& facts)
      : num_values_(num_values),
        facts_(facts),
        params_(num_functions),
        num_results_(num_functions) {
    for (const auto [function, position, value] : facts.params_) {
      RECLAIM_CHECK(function < num_functions, "a parameter is of a function");
      if (params_[function].size() <= position) params_[function].resize(position + 1, kNoNode);
      params_[function][position] = value;
    }
    for (const auto [function, position, value] : facts.returns_) {
      RECLAIM_CHECK(function < num_functions, "a return is from a function");
      num_results_[function] = std::max(num_results_[function], position + 1);
    }
  }

  size_t NumValues() const { return num_values_; }
  size_t NumFunctions() const { return params_.size(); }
  size_t NumResults(uint32_t function) const { return num_results_[function]; }
  const std::vector<uint32_t>& Parameters(uint32_t function) const { return params_[function]; }

  void Describe(MoveGraph& graph) const {
    for (const FlowMove& move : facts_.moves_) graph.Add(move);
    for (const auto [function, position, value] : facts_.returns_)
      graph.Add({Kind::kReturn, value, graph.ResultNode(function, position)});
    for (const auto& [callee, arguments, results] : facts_.calls_) {
      RECLAIM_CHECK(callee < NumFunctions(), "a call is of a function");
      const uint32_t call = graph.AddCall();
      const auto add = [&](Kind kind, uint32_t from, uint32_t to) {
        if (from != kNoNode && to != kNoNode) graph.Add({kind, from, to, call});
      };
      for (size_t i = 0; i < std::min(arguments.size(), params_[callee].size()); ++i)
        add(Kind::kArgument, arguments[i], params_[callee][i]);
      for (size_t i = 0; i < std::min(results.size(), NumResults(callee)); ++i)
        add(Kind::kResult, graph.ResultNode(callee, i), results[i]);
    }
  }

 private:
  const size_t num_values_;
  const EscapeFacts& facts_;
  std::vector<std::vector<uint32_t>> params_;
  std::vector<uint32_t> num_results_;
};

EscapeSolver::EscapeSolver(size_t num_values, size_t num_functions, const EscapeFacts& facts)
    : EscapeSolver(MoveGraph(Facts(num_values, num_functions, facts)),
                   [](const FlowMove&) { return FlowTreatment::kFollow; }) {}

EscapeSolver::EscapeSolver(const MoveGraph& graph, FlowPolicy policy)
    : reasons_(graph.size()), stale_(graph.num_functions()) {
  Steps steps(graph, policy);
  returned_ = SummarizeCalls(graph, steps.size, steps.framed);
  num_values_ = graph.num_values();

  for (size_t i = steps.escapes.size(); i-- > 0;)
    reasons_[steps.escapes[i].to] = graph.moves()[steps.escapes[i].move].site.instruction;
  for (const std::vector<Step>* onward : {&steps.framed.level, &steps.framed.down}) {
    for (const auto [from, to, move] : *onward) steps.escapes.push_back({to, from, move});
  }
  escaping_ = FlowMarks(steps.size, std::move(steps.escapes));

  // First by what the callee itself got hold of: a parameter that is returned is the caller's
  // matter.
  for (uint32_t node = 0; node < graph.size(); ++node) {
    if (Escapes(node)) steps.unknown.push_back({kNoNode, node, kNoNode});
  }
  for (const std::vector<Step>* onward : {&steps.framed.level, &steps.framed.up})
    steps.unknown.insert(steps.unknown.end(), onward->begin(), onward->end());
  const FlowMarks stale(steps.size, std::move(steps.unknown));
  for (uint32_t function = 0; function < graph.num_functions(); ++function) {
    for (uint32_t i = 0; i < graph.NumResults(function); ++i)
      stale_[function] |= stale.Has(graph.ResultNode(function, i)) ? ResultBit(i) : 0;
    for (uint32_t param : graph.Parameters(function))
      stale_[function] |= param != kNoNode ? returned_[param] : 0;
  }
}

EscapeSolver::Path EscapeSolver::Why(uint32_t value) const {
  RECLAIM_CHECK(Escapes(value), "the value escapes");
  const std::vector<Step> chain = escaping_.Why(value);
  Path path{{}, reasons_[chain.back().to]};
  for (const Step& step : chain) {
    if (step.to < num_values_) path.values.push_back(step.to);
  }
  return path;
}

std::vector<uint32_t> EscapeSolver::Route(uint32_t value) const {
  RECLAIM_CHECK(Escapes(value), "the value escapes");
  std::vector<uint32_t> moves;
  for (const Step& step : escaping_.Why(value)) moves.push_back(step.move);
  return moves;
}

}  // namespace reclaim
