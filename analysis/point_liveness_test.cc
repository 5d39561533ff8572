#include "reclaim/analysis/point_liveness.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/analysis/toy_ir.h"

namespace reclaim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(PointLiveness, MatchesAWalkBackFromTheEndOfEachNode) {
  for (uint32_t seed = 0; seed < toy::kNumSeeds; ++seed) {
    const toy::Program program = toy::RandomProgram(seed);
    const ControlFlow flow(program);
    PointFacts facts(program.NumValues());
    for (uint32_t node = 0; node < flow.size(); ++node) {
      uint32_t position = 0;
      for (const auto& statement : program.blocks[node].statements) {
        if (statement.defines >= 0) facts.Define({node, position}, statement.defines);
        for (int use : statement.uses) facts.Use({node, position}, use);
        ++position;
      }
    }
    ASSERT_EQ(facts.Validate(flow).message(), "");
    const PointLiveness liveness(flow, facts);
    const auto live_in = program.LiveIn();
    for (uint32_t node : flow.reverse_postorder()) {
      std::set<uint32_t> live;
      for (int next : program.Successors(node))
        live.insert(live_in[next].begin(), live_in[next].end());
      auto statements = program.blocks[node].statements;
      for (; !statements.empty(); statements.pop_back()) {
        const ProgramPoint point{node, static_cast<uint32_t>(statements.size() - 1)};
        for (const auto& block : program.blocks) {
          const int value = block.statements.front().defines;
          ASSERT_EQ(liveness.IsLiveAfter(point, value), live.contains(value)) << seed;
        }
        live.erase(statements.back().defines);
        live.insert(statements.back().uses.begin(), statements.back().uses.end());
      }
    }
  }
}

//   0: first = ...          1: i = phi(first, next); next = i + step; branch 1, 2          2: use
//   step
constexpr uint32_t kFirst = 0, kCounter = 1, kNext = 2, kStep = 3;
ControlFlow Loop() { return {Digraph(3, {{0, 1}, {1, 1}, {1, 2}}), 0}; }
PointFacts LoopWithoutOperandsOfThePhi() {
  PointFacts facts(4);
  facts.Define({0, 0}, kFirst);
  facts.DefinePhi(1, kCounter);
  facts.Use({1, 0}, kCounter);
  facts.Use({1, 0}, kStep);
  facts.Define({1, 0}, kNext);
  facts.Use({2, 0}, kStep);
  return facts;
}

TEST(PointLiveness, TheOperandOfAPhiIsLiveOnItsEdgeAlone) {
  PointFacts facts = LoopWithoutOperandsOfThePhi();
  facts.UseOnEdge(0, 1, kFirst);
  facts.UseOnEdge(1, 1, kNext);
  ASSERT_TRUE(facts.Validate(Loop()).ok());
  const PointLiveness liveness(Loop(), facts);
  EXPECT_TRUE(liveness.IsLiveOnEdge(0, 1, kFirst));
  EXPECT_FALSE(liveness.IsLiveOnEdge(1, 1, kFirst) || liveness.IsLiveBefore({1, 0}, kFirst));
  EXPECT_TRUE(liveness.IsLiveBefore({1, 0}, kCounter) && liveness.IsLiveAfter({1, 0}, kNext));
  EXPECT_FALSE(liveness.IsLiveAfter({1, 0}, kCounter) || liveness.IsLiveBefore({1, 0}, kNext));
  EXPECT_THAT(liveness.DyingOnEdge(1, 2), ElementsAre(kNext));
  EXPECT_THAT(liveness.DyingOnEdge(1, 1), ElementsAre());
}

TEST(PointLiveness, TheValidatorFindsAMisplacedOperandOfAPhi) {
  PointFacts in_the_node = LoopWithoutOperandsOfThePhi(), on_no_edge = in_the_node;
  in_the_node.Use({1, 0}, kNext);
  EXPECT_THAT(in_the_node.Validate(Loop()).message(), HasSubstr("belongs on its edge"));
  on_no_edge.UseOnEdge(1, 0, kFirst);
  EXPECT_THAT(on_no_edge.Validate(Loop()).message(), HasSubstr("but there is none"));
}

}  // namespace
}  // namespace reclaim
