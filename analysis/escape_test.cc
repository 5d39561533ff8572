#include "reclaim/analysis/escape.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

TEST(Escape, FollowsSummariesAndSaysWhy) {
  const Module module = Load(R"(
    fn peek(p: ptr<i64>, n: i64) -> i64 = if n == 0 { *p } else { peek(p + 1, n - 1) }
    fn same(p: ptr<i64>) -> ptr<i64> = p
    fn fresh() -> ptr<i64> = same(alloc<i64>(1))
    fn keep(kept: ptr<i64>, m: ptr<ptr<i64>>) { *m = kept }
    fn f(m: ptr<ptr<i64>>) -> ptr<i64> {
      let here = alloc<i64>(1); *here = 1; free(here)
      let lent = alloc<i64>(1); let _ = peek(same(lent), 0)
      let lost = alloc<i64>(1); keep(same(lost), m)
      let given = alloc<i64>(1); same(given) })");
  const Escape escape(module);
  const FuncId f = module.FindFunction("f");
  const auto named = [&](const char* name) { return ValueNamed(module, "f", name); };
  EXPECT_EQ(escape.Of(f, named("here")), Escape::Reach::kConfined);
  EXPECT_EQ(escape.Of(f, named("lent")), Escape::Reach::kShared);
  EXPECT_EQ(escape.Of(f, named("given")), Escape::Reach::kReturned);
  ASSERT_EQ(escape.Of(f, named("lost")), Escape::Reach::kEscapes);
  EXPECT_THAT(escape.Why(f, named("lost")).front().message,
              HasSubstr("passed to `keep` as `kept`"));
  EXPECT_EQ(escape.Why(f, named("lost")).back().message, "it is stored in memory");
  EXPECT_TRUE(escape.IsFreedByHand(f, named("here")));
  EXPECT_FALSE(escape.IsFreedByHand(f, named("lent")));
  EXPECT_TRUE(escape.IsFresh(module.FindFunction("fresh"), 0));
  EXPECT_FALSE(escape.IsFresh(module.FindFunction("same"), 0));
}

TEST(Escape, APolicyMayLookIntoObjectsThatStayInTheFrame) {
  const Module module =
      Load("fn f(n: i64) { let inner = Cons(n, Nil); let outer = Cons(n, inner) }");
  const FuncId f = module.FindFunction("f");
  const ValueFlow flow(module);
  EXPECT_TRUE(Escape(module).Escapes(f, ValueNamed(module, "f", "inner")));
  EXPECT_FALSE(Escape(flow, [](const FlowMove&) {
                 return FlowTreatment::kFollow;
               }).Escapes(f, ValueNamed(module, "f", "inner")));
}

}  // namespace

}  // namespace reclaim
