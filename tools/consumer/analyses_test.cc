#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "reclaim/analysis/dominance.h"
#include "reclaim/analysis/escape_solver.h"
#include "reclaim/analysis/liveness.h"
#include "reclaim/analysis/nesting.h"

namespace {

// Three-address code with one instruction per node.
struct Code {
  struct Line {
    int result;
    std::vector<int> operands, next;
  };
  std::vector<Line> lines;

  size_t NumNodes() const { return lines.size(); }
  static int Entry() { return 0; }
  const std::vector<int>& Successors(uint32_t line) const { return lines[line].next; }
  size_t NumValues() const { return lines.size(); }
  void ForEachDefinition(uint32_t line, auto visit) const { visit(lines[line].result); }
  void ForEachUse(uint32_t line, auto visit) const {
    for (int operand : lines[line].operands) visit(operand);
  }

  // Each result carries its operands, and that of the last line gets out.
  static size_t NumFunctions() { return 1; }
  void Describe(reclaim::EscapeFacts& facts) const {
    for (const Line& line : lines) {
      for (int operand : line.operands) facts.Flow(operand, line.result);
    }
    facts.Escape(lines.back().result, /*reason=*/7);
  }
};

// v0; v1; do { v2 = f(v1) } while (...); v3 = g(v0)
const Code kCode{{{0, {}, {1}}, {1, {}, {2}}, {2, {1}, {2, 3}}, {3, {0}, {}}}};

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
