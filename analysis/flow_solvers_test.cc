#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <set>
#include <utility>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/analysis/flow_reach.h"

namespace reclaim {
namespace {

using Kind = FlowMove::Kind;

// Function f has the values 5f to 5f + 4. It takes the first two, and has two results.
struct RandomProgram {
  static constexpr uint32_t kFunctions = 3, kValues = 5;
  uint32_t seed;

  static size_t NumValues() { return size_t{kValues} * kFunctions; }
  static size_t NumFunctions() { return kFunctions; }
  static size_t NumResults(uint32_t) { return 2; }
  static std::vector<uint32_t> Parameters(uint32_t f) { return {kValues * f, kValues * f + 1}; }

  void Describe(MoveGraph& graph) const {
    std::mt19937 random(seed);
    const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
    for (uint32_t count = 4 + below(14); count > 0; --count) {
      const uint32_t f = below(kFunctions), g = below(kFunctions), choice = below(24);
      const uint32_t a = kValues * f + below(kValues), b = kValues * f + 2 + below(kValues - 2);
      if (choice < 6) {
        const uint32_t call = graph.AddCall();
        graph.Add({Kind::kArgument, a, Parameters(g)[below(2)], call});
        graph.Add({Kind::kResult, graph.ResultNode(g, below(2)),
                   choice == 0 ? graph.ResultNode(f, below(2)) : b, call});
      } else if (choice < 11) {
        graph.Add({Kind::kReturn, a, graph.ResultNode(f, below(2))});
      } else if (choice < 17) {
        graph.Add({choice < 14 ? Kind::kPut : Kind::kGet, a, b, FlowMove::Field(below(2))});
      } else if (choice < 20) {
        graph.Add({choice == 17 ? Kind::kUse : Kind::kCopy, a, b});
      } else if (choice < 22) {
        graph.Add(choice == 20 ? FlowMove{Kind::kShare, a, kValues * g + 2}
                               : FlowMove{Kind::kCode, kNoNode, b, g});
      } else {
        const Kind kind = std::array{Kind::kLeak, Kind::kLend, Kind::kArrive}[below(3)];
        graph.Add(kind == Kind::kArrive ? FlowMove{kind, kNoNode, b} : FlowMove{kind, a});
      }
    }
  }
};

bool IsAccess(const FlowMove& move) { return move.kind == Kind::kPut || move.kind == Kind::kGet; }
uint32_t ObjectOf(const FlowMove& move) { return move.kind == Kind::kPut ? move.to : move.from; }
uint32_t ContentOf(const FlowMove& move) { return move.kind == Kind::kPut ? move.from : move.to; }

// From the definition, by repeating every rule as often as there are nodes.
struct SlowClasses {
  explicit SlowClasses(const MoveGraph& graph) : of(graph.size()) {
    std::iota(of.begin(), of.end(), 0);
    const auto join = [&](uint32_t a, uint32_t b) {
      std::ranges::replace(of, uint32_t{of[a]}, uint32_t{of[b]});
    };
    for (uint32_t round = 0; round < graph.size(); ++round) {
      for (const FlowMove& move : graph.moves()) {
        if (move.is_identity()) join(move.from, move.to);
        for (const FlowMove& other : graph.moves()) {
          if (IsAccess(move) && IsAccess(other) && move.label == other.label &&
              of[ObjectOf(move)] == of[ObjectOf(other)])
            join(ContentOf(move), ContentOf(other));
        }
      }
    }
    for (uint32_t round = 0; round < graph.size(); ++round) {
      for (const FlowMove& move : graph.moves()) {
        if (move.kind == Kind::kLeak || move.kind == Kind::kArrive)
          exposed.insert(of[move.kind == Kind::kLeak ? move.from : move.to]);
        if (move.kind == Kind::kLend) open.insert(of[move.from]);
        open.insert(exposed.begin(), exposed.end());
        if (IsAccess(move) && open.contains(of[ObjectOf(move)]))
          exposed.insert(of[ContentOf(move)]);
      }
    }
  }

  std::vector<uint32_t> of;
  // Classes, and those whose parts are exposed.
  std::set<uint32_t> exposed, open;
};

// From the definition: a walk that carries its stack of calls, and forgets it in the heap.
std::set<uint32_t> SlowReach(const MoveGraph& graph, const SlowClasses& classes, uint32_t source) {
  const uint32_t outside = graph.size();
  using State = std::pair<uint32_t, std::vector<uint32_t>>;
  std::set<State> seen;
  std::set<uint32_t> reached;
  for (std::vector<State> work = {{source, {}}}; !work.empty();) {
    const auto [node, stack] = work.back();
    work.pop_back();
    if (!seen.insert({node, stack}).second) continue;
    reached.insert(node);
    for (const FlowMove& move : graph.moves()) {
      const bool is_open = IsAccess(move) && classes.open.contains(classes.of[ObjectOf(move)]);
      if (node == outside && (move.kind == Kind::kArrive || (move.kind == Kind::kGet && is_open)))
        work.push_back({move.to, {}});
      if (move.from != node) continue;
      std::vector<uint32_t> next = stack;
      if (move.kind == Kind::kCopy || move.kind == Kind::kReturn) work.emplace_back(move.to, stack);
      if (move.kind == Kind::kShare) work.push_back({move.to, {}});
      if (move.kind == Kind::kLeak || (move.kind == Kind::kPut && is_open))
        work.push_back({outside, {}});
      // A way that is inside one call twice can be shortened.
      if (move.kind == Kind::kArgument && std::ranges::count(stack, move.label) == 0) {
        next.push_back(move.label);
        work.emplace_back(move.to, next);
      }
      if (move.kind == Kind::kResult && (stack.empty() || stack.back() == move.label)) {
        if (!next.empty()) next.pop_back();
        work.emplace_back(move.to, next);
      }
      for (const FlowMove& read : graph.moves()) {
        if (move.kind == Kind::kPut && read.kind == Kind::kGet && move.label == read.label &&
            classes.of[move.to] == classes.of[read.from])
          work.push_back({read.to, {}});
      }
    }
  }
  return reached;
}

constexpr uint32_t kSeeds = 300;

TEST(FlowClasses, MatchTheDefinition) {
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    const MoveGraph graph(RandomProgram{seed});
    const FlowClasses classes(graph);
    const SlowClasses slow(graph);
    for (uint32_t a = 0; a < graph.size(); ++a) {
      ASSERT_EQ(classes.IsExposed(a), slow.exposed.contains(slow.of[a])) << seed;
      ASSERT_EQ(classes.HasExposedParts(a), slow.open.contains(slow.of[a])) << seed;
      ASSERT_EQ(classes.ExposedBy(a) != kNoNode, classes.IsExposed(a)) << seed;
      std::set<uint32_t> targets;
      for (const FlowMove& move : graph.moves()) {
        if (move.kind == Kind::kCode && slow.of[move.to] == slow.of[a]) targets.insert(move.label);
      }
      ASSERT_TRUE(std::ranges::equal(classes.Targets(a), targets)) << seed;
      for (uint32_t b = 0; b < a; ++b)
        ASSERT_EQ(classes.ClassOf(a) == classes.ClassOf(b), slow.of[a] == slow.of[b]) << seed;
    }
  }
}

TEST(FlowReach, MatchesTheDefinitionInBothDirections) {
  int through_calls = 0, through_objects = 0;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    const MoveGraph graph(RandomProgram{seed});
    const FlowReach reach(graph, FlowClasses(graph));
    const SlowClasses slow(graph);
    std::vector<FlowReach::Search> into;
    for (uint32_t sink = 0; sink <= reach.outside(); ++sink) into.push_back(reach.Into({sink}));
    for (uint32_t source = 0; source < graph.size(); ++source) {
      const std::set<uint32_t> expected = SlowReach(graph, slow, source);
      const FlowReach::Search from = reach.From({source});
      for (uint32_t sink = 0; sink <= reach.outside(); ++sink) {
        ASSERT_EQ(from.Has(sink), expected.contains(sink)) << seed << " " << source << " " << sink;
        ASSERT_EQ(into[sink].Has(source), expected.contains(sink)) << seed;
        if (!from.Has(sink) || sink == source || sink == reach.outside()) continue;
        const std::vector<uint32_t> path = from.Path(sink);
        ASSERT_EQ(path.size(), into[sink].Path(source).size()) << seed;
        const FlowMove &first = graph.moves()[path.front()], &last = graph.moves()[path.back()];
        ASSERT_TRUE((first.from == source || first.kind == Kind::kResult) && last.to == sink)
            << seed;
        through_calls += first.from != source ? 1 : 0;
        through_objects += last.kind == Kind::kGet ? 1 : 0;
      }
    }
  }
  EXPECT_GT(through_calls, 20);
  EXPECT_GT(through_objects, 20);
}

// Values 0 to 3, in no function.
struct Chain {
  static size_t NumValues() { return 4; }
  static size_t NumFunctions() { return 0; }
  static size_t NumResults(uint32_t) { return 0; }
  static std::vector<uint32_t> Parameters(uint32_t) { return {}; }
  static void Describe(MoveGraph& graph) {
    graph.Add({Kind::kCopy, 0, 1});
    graph.Add({Kind::kCopy, 1, 2});
    graph.Add({Kind::kCopy, 1, 3});
    graph.Add({Kind::kLeak, 2});
  }
};

TEST(FlowMarks, SpreadAsTheRuleSaysAndSayWhy) {
  const MoveGraph graph(Chain{});
  const FlowMarks leaking(graph, [](const FlowMove& move) {
    return move.kind == Kind::kLeak ? FlowMarks::kMarkFrom : FlowMarks::kBackward;
  });
  EXPECT_TRUE(leaking.Has(0));
  EXPECT_FALSE(leaking.Has(3));
  std::vector<uint32_t> moves;
  for (const FlowMarks::Step& step : leaking.Why(0)) moves.push_back(step.move);
  EXPECT_THAT(moves, testing::ElementsAre(0, 1, 3));
  EXPECT_DEATH(leaking.Why(3), "the node is marked");

  const FlowMarks onward(graph, [](const FlowMove&) { return FlowMarks::kForward; }, {1});
  EXPECT_TRUE(onward.Has(2) && onward.Has(3));
  EXPECT_FALSE(onward.Has(0));
}

TEST(MoveGraph, RefusesAMoveThatNamesNothing) {
  MoveGraph graph(Chain{});
  EXPECT_DEATH(graph.Add({Kind::kCopy, 0, 4}), "both ends of a move are nodes");
  EXPECT_DEATH(graph.Add({Kind::kArgument, 0, 1}), "a label from AddCall");
}

}  // namespace
}  // namespace reclaim
