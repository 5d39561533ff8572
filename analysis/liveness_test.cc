#include "reclaim/analysis/liveness.h"

#include "gtest/gtest.h"
#include "reclaim/analysis/toy_ir.h"

namespace reclaim {
namespace {

TEST(Liveness, MatchesIteration) {
  for (uint32_t seed = 0; seed < 2 * toy::kNumSeeds; ++seed) {
    const toy::Program program = toy::RandomProgram(seed);
    const ControlFlow flow(program);
    ASSERT_TRUE(ValueFacts::Of(flow, program).Validate(Dominance(flow)).ok());
    const Liveness liveness(flow, program);
    const auto expected = program.LiveIn();
    for (uint32_t node = 0; node < flow.size(); ++node) {
      ASSERT_EQ(toy::AsSet(liveness.LiveIn(node)), expected[node]) << seed;
      std::set<uint32_t> out;
      for (int next : flow.IsReachable(node) ? program.Successors(node) : std::list<int>())
        out.insert(expected[next].begin(), expected[next].end());
      ASSERT_EQ(toy::AsSet(liveness.LiveOut(node)), out) << seed;
      for (uint32_t value : out) ASSERT_TRUE(liveness.IsLiveOut(node, value));
    }
  }
}

TEST(Liveness, ValidatorNamesAUseThatIsNotDominated) {
  const toy::Program program{{{{{0}}, {}}, {{{-1, {0}}}, {}}, {{}, {0, 1}}}, 1};
  const ControlFlow flow(program);
  EXPECT_EQ(ValueFacts::Of(flow, program).Validate(Dominance(flow)).message(),
            "value 0 in node 1 is not dominated by its definition");
}

}  // namespace

}  // namespace reclaim
