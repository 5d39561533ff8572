#include "reclaim/analysis/alias.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(AliasClasses, JoinPointersThatMeet) {
  const Module module = Load(R"(
    fn second(p: ptr<i64>) -> ptr<i64> = p + 1
    fn f(m: ptr<ptr<i64>>) {
      let a = alloc<i64>(2); let b = second(a); let apart = alloc<i64>(1)
      let stored = alloc<i64>(1); *m = stored; let loaded = *m })");
  const AliasClasses classes(module, CallGraph(module));
  const FuncId f = module.FindFunction("f");
  const auto named = [&](const char* name) { return ValueNamed(module, "f", name); };
  EXPECT_TRUE(classes.MayAlias(f, named("a"), named("b")));
  EXPECT_FALSE(classes.MayAlias(f, named("a"), named("apart")));
  EXPECT_TRUE(classes.MayAlias(f, named("stored"), named("loaded")));
  EXPECT_FALSE(classes.MayAlias(f, named("a"), named("loaded")));
  EXPECT_EQ(classes.Exposure(classes.ClassOf(f, named("stored"))).value_or(Note()).message,
            "it is stored in memory");
}

}  // namespace

}  // namespace reclaim
