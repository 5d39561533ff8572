#include "reclaim/analysis/components.h"

#include "gtest/gtest.h"
#include "reclaim/analysis/control_flow.h"
#include "reclaim/analysis/toy_ir.h"

namespace reclaim {
namespace {

TEST(Components, MatchMutualReachabilityWithCalleesFirst) {
  for (uint32_t seed = 0; seed < toy::kNumSeeds; ++seed) {
    const toy::Program program = toy::RandomProgram(seed);
    const Components components(ControlFlow(program).successors());
    for (uint32_t a = 0; a < program.NumNodes(); ++a) {
      bool is_cyclic = false;
      for (uint32_t next : program.Successors(a)) is_cyclic |= program.Reachable(next).contains(a);
      EXPECT_EQ(components.IsCyclic(a), is_cyclic) << seed;
      for (uint32_t b : program.Reachable(a)) {
        EXPECT_LE(components.Of(b), components.Of(a)) << seed;
        EXPECT_EQ(components.Of(a) == components.Of(b), program.Reachable(b).contains(a)) << seed;
      }
    }
  }
}

}  // namespace

}  // namespace reclaim
