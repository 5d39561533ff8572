#include "reclaim/analysis/loops.h"

#include "gtest/gtest.h"
#include "reclaim/analysis/toy_ir.h"

namespace reclaim {
namespace {

TEST(Loops, MatchRepeatedSplittingIntoComponents) {
  int irreducible = 0;
  for (uint32_t seed = 0; seed < 2 * toy::kNumSeeds; ++seed) {
    const toy::Program program = toy::RandomProgram(seed);
    const ControlFlow flow(program);
    const Loops loops(flow);
    std::set<uint32_t> rest = program.Reachable(program.Entry());
    std::vector<uint32_t> depth(flow.size()), innermost(flow.size(), kNoNode);
    for (uint32_t header : flow.search().preorder) {
      std::set<uint32_t> body;
      for (uint32_t node : program.Reachable(header, -1, &rest)) {
        for (uint32_t next : program.Successors(node)) {
          if (program.Reachable(next, -1, &rest).contains(header)) body.insert(node);
        }
      }
      bool has_side_entry = false;
      for (uint32_t node : body) {
        ++depth[node];
        innermost[node] = header;
        for (uint32_t from : flow.predecessors()[node])
          has_side_entry |= node != header && !body.contains(from);
      }
      ASSERT_EQ(loops.IsHeader(header), !body.empty()) << seed;
      ASSERT_EQ(loops.IsIrreducible(header), has_side_entry) << seed;
      ASSERT_EQ(loops.Depth(header), depth[header]) << seed;
      ASSERT_EQ(loops.LoopOf(header), innermost[header]) << seed;
      irreducible += has_side_entry ? 1 : 0;
      rest.erase(header);
    }
  }
  EXPECT_GT(irreducible, 10);
}

}  // namespace

}  // namespace reclaim
