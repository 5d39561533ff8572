#include "reclaim/analysis/scopes.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

using testing::ElementsAre;

TEST(Scopes, MutuallyRecursiveFunctionsShareTheirCapturesInOrderOfDefinition) {
  const Module module = Load(R"(fn f(a: i64, unused: i64, b: i64) -> i64 {
    fn g(n: i64) -> i64 = if n == 0 { b } else { h(n - 1) }
    fn h(n: i64) -> i64 = a + g(n)
    g(3) })");
  const Scopes scopes(module);
  for (const char* name : {"g", "h"}) {
    std::vector<uint32_t> captured;
    for (const Scopes::Variable& variable : scopes.Captures(module.FindFunction(name)))
      captured.push_back(variable.value.index);
    EXPECT_THAT(captured, ElementsAre(0, 2));
  }
  EXPECT_TRUE(scopes.ComputeNesting().IsMutuallyRecursive(
      scopes.nodes()(module.FindFunction("g"), Function::kEntry)));
}

}  // namespace

}  // namespace reclaim
