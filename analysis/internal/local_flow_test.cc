#include "reclaim/analysis/internal/local_flow.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(LocalFlow, HasJumpsLoansAndTheTopsOfChainsOfFields) {
  const Module module = Load(R"(data Link { Link(next: Link, n: i64) }
    fn f(a: Link, c: bool) { let b = a.next; let d = b.next; let n = d.n; let x = if c { a } else { d } })");
  const Function& fn = module[module.FindFunction("f")];
  const auto named = [&](const char* name) { return ValueNamed(module, "f", name); };
  const auto arc = [&](const char* from, const char* to) {
    return testing::FieldsAre(named(from).index, named(to).index);
  };
  EXPECT_THAT(JumpArcs(fn), testing::UnorderedElementsAre(arc("a", "x"), arc("d", "x")));
  EXPECT_THAT(LoanArcs(module, fn), testing::ElementsAre(arc("a", "b"), arc("b", "d")));
  EXPECT_EQ(FirstReads(fn)[named("n")]->result(), named("b"));
  EXPECT_EQ(FirstReads(fn)[named("x")], nullptr);
}

}  // namespace
}  // namespace reclaim
