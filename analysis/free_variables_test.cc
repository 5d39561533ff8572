#include "reclaim/analysis/free_variables.h"

#include "gtest/gtest.h"
#include "reclaim/analysis/toy_ir.h"

namespace reclaim {
namespace {

TEST(FreeVariables, AreTheLeastSolutionWithOuterBindersFirst) {
  for (uint32_t seed = 0; seed < toy::kNumSeeds; ++seed) {
    const toy::Program program = toy::RandomProgram(seed);
    const ControlFlow flow(program);
    const FreeVariables free(flow, program);
    const auto expected = program.LiveIn();
    std::vector<uint32_t> binder(program.NumValues());
    for (uint32_t node = 0; node < flow.size(); ++node)
      program.ForEachDefinition(node, [&](int value) { binder[value] = node; });
    for (uint32_t node : flow.reverse_postorder()) {
      const std::vector<uint32_t> values = free.Of(node);
      ASSERT_EQ(toy::AsSet(values), expected[node]) << seed;
      EXPECT_EQ(free.InnermostBinder(node), values.empty() ? kNoNode : binder[values.back()])
          << seed;
      for (size_t i = 1; i < values.size(); ++i)
        EXPECT_TRUE(program.Dominates(binder[values[i - 1]], binder[values[i]])) << seed;
    }
  }
}

}  // namespace

}  // namespace reclaim
