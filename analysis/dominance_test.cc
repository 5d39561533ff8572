#include "reclaim/analysis/dominance.h"

#include "gtest/gtest.h"
#include "reclaim/analysis/toy_ir.h"

namespace reclaim {
namespace {

TEST(Dominance, MatchesTheDefinition) {
  for (uint32_t seed = 0; seed < toy::kNumSeeds; ++seed) {
    const toy::Program program = toy::RandomProgram(seed);
    const ControlFlow flow(program);
    const Dominance dominance(flow);
    for (uint32_t a : flow.reverse_postorder()) {
      for (uint32_t b : flow.reverse_postorder()) {
        ASSERT_EQ(dominance.Dominates(a, b), program.Dominates(a, b)) << seed;
        for (uint32_t above : flow.reverse_postorder()) {
          ASSERT_EQ(dominance.Dominates(above, dominance.CommonDominator(a, b)),
                    dominance.Dominates(above, a) && dominance.Dominates(above, b))
              << seed;
        }
      }
    }
  }
}

TEST(DominanceFrontiers, MatchTheDefinition) {
  for (uint32_t seed = 0; seed < toy::kNumSeeds; ++seed) {
    const toy::Program program = toy::RandomProgram(seed);
    const ControlFlow flow(program);
    const Dominance dominance(flow);
    DominanceFrontiers frontiers(flow, dominance);
    for (uint32_t start : flow.reverse_postorder()) {
      std::set<uint32_t> expected;
      for (std::vector<uint32_t> work = {start}; !work.empty(); work.erase(work.begin())) {
        for (uint32_t from : flow.reverse_postorder()) {
          for (uint32_t to : program.Successors(from)) {
            if (dominance.Dominates(work[0], from) && !dominance.StrictlyDominates(work[0], to) &&
                expected.insert(to).second)
              work.push_back(to);
          }
        }
      }
      ASSERT_EQ(toy::AsSet(frontiers.Iterated({start})), expected) << seed;
    }
  }
}

}  // namespace

}  // namespace reclaim
