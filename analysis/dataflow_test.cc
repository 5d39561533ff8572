#include "reclaim/analysis/dataflow.h"

#include "gtest/gtest.h"
#include "reclaim/analysis/toy_ir.h"

namespace reclaim {
namespace {

// The nodes on the way, as a mask.
struct Passed {
  using State = uint32_t;
  static State Initial(uint32_t /*node*/) { return 0; }
  static State Transfer(uint32_t node, State in) { return in | 1U << node; }
  static bool Join(State& into, State from) {
    return (from & ~std::exchange(into, into | from)) != 0;
  }
};

TEST(Dataflow, FindsReachabilityInBothDirections) {
  for (uint32_t seed = 0; seed < toy::kNumSeeds; ++seed) {
    const toy::Program program = toy::RandomProgram(seed);
    const ControlFlow flow(program);
    Passed problem;
    const auto forward = SolveDataflow(flow, Direction::kForward, problem),
               backward = SolveDataflow(flow, Direction::kBackward, problem);
    for (uint32_t from : flow.reverse_postorder()) {
      for (uint32_t to : flow.reverse_postorder()) {
        EXPECT_EQ((forward.out[to] >> from & 1) != 0, program.Reachable(from).contains(to)) << seed;
        EXPECT_EQ((backward.out[from] >> to & 1) != 0, program.Reachable(from).contains(to))
            << seed;
      }
    }
  }
}

}  // namespace

}  // namespace reclaim
