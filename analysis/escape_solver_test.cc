#include "reclaim/analysis/escape_solver.h"

#include <random>
#include <set>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace reclaim {
namespace {

// Function f has the values 4f to 4f + 3. It takes the first, and returns the last.
struct Program {
  struct Step {
    uint32_t from, to, callee;
  };
  static constexpr uint32_t kFunctions = 5;
  std::vector<Step> steps;
  std::set<uint32_t> lost;

  static size_t NumValues() { return size_t{4} * kFunctions; }
  static size_t NumFunctions() { return kFunctions; }
  void Describe(EscapeFacts& facts) const {
    for (uint32_t f = 0; f < kFunctions; ++f) {
      facts.Parameter(f, 0, 4 * f);
      facts.Return(f, 0, 4 * f + 3);
    }
    for (const Step& step : steps)
      step.callee < kFunctions ? facts.Call(step.callee, {step.from}, {step.to})
                               : facts.Flow(step.from, step.to);
    for (uint32_t value : lost) facts.Escape(value, value + 100);
  }
};

TEST(EscapeSolver, MatchesIterationThroughRecursion) {
  for (uint32_t seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
    Program program{.lost = {below(20)}};
    for (int i = 0; i < 16; ++i) {
      const uint32_t first = 4 * below(5);
      program.steps.push_back({first + below(4), first + 1 + below(3), below(10)});
    }
    std::set<uint32_t> escapes = program.lost, returned = {3, 7, 11, 15, 19};
    for (int round = 0; round < 40; ++round) {
      for (const auto [from, to, callee] : program.steps) {
        const bool flows = callee >= Program::kFunctions || returned.contains(4 * callee);
        if (flows && returned.contains(to)) returned.insert(from);
        if ((flows && escapes.contains(to)) || escapes.contains(4 * callee)) escapes.insert(from);
      }
    }
    const EscapeSolver solver(program);
    for (uint32_t value = 0; value < 20; ++value) {
      ASSERT_EQ(solver.Escapes(value), escapes.contains(value)) << seed;
      ASSERT_EQ(solver.IsReturned(value), returned.contains(value)) << seed;
      ASSERT_TRUE(!solver.Escapes(value) || solver.Why(value).reason == *program.lost.begin() + 100)
          << seed;
    }
  }
}

TEST(EscapeSolver, FollowsAFieldOnlyWhileNoOtherFrameSeesItsObject) {
  constexpr uint32_t kValue = 0, kOther = 1, kObject = 2, kAlias = 3, kLoaded = 4;
  EscapeFacts facts;
  facts.Flow(kObject, kAlias);
  facts.Store(kValue, kAlias, 0, 10);
  facts.Store(kOther, kAlias, 1, 11);
  facts.Load(kObject, 0, kLoaded);
  EscapeFacts passed_in = facts;
  facts.Escape(kLoaded, 12);
  const EscapeSolver local(5, 1, facts);
  EXPECT_FALSE(local.Escapes(kOther) || local.Escapes(kObject));
  EXPECT_THAT(local.Why(kValue).values, testing::ElementsAre(kValue, kLoaded));
  EXPECT_EQ(local.Why(kValue).reason, 12);
  EXPECT_DEATH(local.Why(kOther), "check failed: the value escapes");

  passed_in.Parameter(0, 0, kObject);
  passed_in.Return(0, 0, kLoaded);
  const EscapeSolver seen(5, 1, passed_in);
  EXPECT_EQ(seen.Why(kOther).reason, 11);
  EXPECT_FALSE(seen.IsFresh(0, 0));
}

}  // namespace

}  // namespace reclaim
