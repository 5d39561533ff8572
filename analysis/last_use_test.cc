#include "reclaim/analysis/last_use.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(LastUse, CountsTheUsesOfViews) {
  const Module module = Load(R"(fn f(m: array<i64, 2>, other: array<i64>) -> i64 {
    let row = transpose(m)[1]; let first = other[0]; let second = row[0]; first + second })",
                             Closed());
  const Function& fn = module[FuncId(0)];
  FunctionAnalyses analyses(fn);
  const LastUse uses(module, fn, analyses);
  const auto named = [&](const char* name) { return ValueNamed(module, "f", name); };
  EXPECT_EQ(uses.RootOf(named("row")), named("m"));
  EXPECT_TRUE(uses.IsLiveAfter(named("m"), fn[named("first")].inst));
  EXPECT_FALSE(uses.IsLiveAfter(named("other"), fn[named("first")].inst));
  EXPECT_FALSE(uses.IsLiveAfter(named("m"), fn[named("second")].inst));
}

}  // namespace

}  // namespace reclaim
