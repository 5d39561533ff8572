#include "reclaim/analysis/control_flow.h"

#include "gtest/gtest.h"
#include "reclaim/analysis/toy_ir.h"

namespace reclaim {
namespace {

TEST(ControlFlow, OrdersReachableNodesSoThatOnlyBackEdgesGoBack) {
  for (uint32_t seed = 0; seed < toy::kNumSeeds; ++seed) {
    const toy::Program program = toy::RandomProgram(seed);
    const ControlFlow flow(program);
    const std::vector<uint32_t>& order = flow.reverse_postorder();
    ASSERT_EQ(toy::AsSet(order), program.Reachable(program.Entry())) << seed;
    for (uint32_t from : order) {
      for (uint32_t to : program.Successors(from)) {
        EXPECT_EQ(flow.IsBackEdge(from, to),
                  std::ranges::find(order, to) <= std::ranges::find(order, from))
            << seed;
        EXPECT_EQ(std::ranges::count(flow.predecessors()[to], from),
                  std::ranges::count(program.Successors(from), to))
            << seed;
      }
    }
  }
}

}  // namespace

}  // namespace reclaim
