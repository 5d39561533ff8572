#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "ir/module.h"
#include "reclaim/analysis/dominance.h"
#include "reclaim/analysis/escape_solver.h"
#include "reclaim/analysis/liveness.h"
#include "reclaim/analysis/nesting.h"

namespace {

// v0; v1; do { v2 = f(v1) } while (...); v3 = g(v0)
const consumer::Module kCode{{{0, {}, {1}}, {1, {}, {2}}, {2, {1}, {2, 3}}, {3, {0}, {}}}};

TEST(OwnIr, LivenessDominanceNestingAndEscape) {
  const reclaim::ControlFlow flow(kCode);
  EXPECT_EQ(reclaim::Liveness(flow, kCode).LiveOut(2), (std::vector<uint32_t>{0, 1}));
  EXPECT_EQ(reclaim::Dominance(flow).ImmediateDominator(3), 2U);
  EXPECT_EQ(reclaim::Nesting(flow, reclaim::FreeVariables(flow, kCode)).Parent(3), 0U);
  const reclaim::EscapeSolver escape(kCode);
  EXPECT_EQ(escape.Why(0).reason, 7U);
  EXPECT_FALSE(escape.Escapes(1));
}

TEST(OwnIr, LinksNothingOfReclaimsIr) {
  std::ifstream file("linked");
  const std::string linked(std::istreambuf_iterator<char>(file), {});
  EXPECT_NE(linked.find("//analysis:liveness"), std::string::npos);
  EXPECT_EQ(linked.find("//ir"), std::string::npos) << linked;
}

}  // namespace
