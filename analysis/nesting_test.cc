#include "reclaim/analysis/nesting.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/analysis/toy_ir.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

TEST(Nesting, MatchesTheDefinition) {
  for (uint32_t seed = 0; seed < toy::kNumSeeds; ++seed) {
    const toy::Program program = toy::RandomProgram(seed);
    const ControlFlow flow(program);
    const Nesting nesting(flow, FreeVariables(flow, program));
    const auto free = program.LiveIn();
    for (uint32_t node : nesting.nodes()) {
      if (node == nesting.root()) continue;
      uint32_t parent = nesting.root();
      std::set<uint32_t> dependencies;
      for (uint32_t other : nesting.nodes()) {
        program.ForEachDefinition(other, [&](uint32_t value) {
          if (free[node].contains(value) && nesting.Level(other) > nesting.Level(parent))
            parent = other;
        });
        for (uint32_t target : program.Successors(other)) {
          if (nesting.CommonAncestor(node, other) == node &&
              nesting.Parent(target) == nesting.Parent(node))
            dependencies.insert(target);
        }
      }
      ASSERT_EQ(nesting.Parent(node), parent) << seed;
      ASSERT_EQ(toy::AsSet(nesting.Dependencies(node)), dependencies) << seed;
      const auto siblings = nesting.Children(parent);
      for (uint32_t used : dependencies) {
        EXPECT_TRUE(toy::AsSet(nesting.Component(node)).contains(used) ||
                    std::ranges::find(siblings, node) < std::ranges::find(siblings, used))
            << seed;
      }
    }
  }
}

TEST(Nesting, CodeAfterALoopThatUsesItsValuesHasItsDepth) {
  // 4 enters the loop 0, 1. Then 2 uses the loop's value, and 3 uses nothing.
  const toy::Program program{
      {{{{0}}, {1, 2}}, {{{-1, {0}}}, {0}}, {{{-1, {0}}}, {3}}, {}, {{}, {0}}}, 1};
  const ControlFlow flow(program);
  const Nesting nesting(flow, FreeVariables(flow, program));
  EXPECT_TRUE(nesting.IsDirectlyRecursive(0));
  EXPECT_EQ(nesting.LoopDepth(2), 1U);
  EXPECT_EQ(nesting.LoopDepth(3), 0U);
  EXPECT_EQ(nesting.SiblingDominator(3), 0U);
  EXPECT_THAT(nesting.ToDot([](uint32_t) { return "a \"b\""; }),
              HasSubstr(R"(n0 [label="a \"b\""];)"));
}

}  // namespace

}  // namespace reclaim
