#include "reclaim/analysis/overlap.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(Overlap, SeparatesViewsBySymbolicBounds) {
  const Module module = Load(R"(fn f(m: array<i64, 2>, i: i64, j: i64) -> i64 {
    let row = m[i]; let next = m[i + 1]; let any_row = m[j]; let left = m[.., ..j]; let column = transpose(m)[j]
    let inner = m[i + 1..][0]; let end = 0; end })",
                             Closed());
  const Function& fn = module[FuncId(0)];
  FunctionAnalyses analyses(fn);
  const Bounds bounds(module, fn, analyses);
  const LastUse uses(module, fn, analyses);
  const Overlap overlap(module, fn, bounds, uses);
  const auto meet = [&](const char* a, const char* b) {
    return overlap.MayOverlap(overlap.OfView(ValueNamed(module, "f", a)),
                              overlap.OfView(ValueNamed(module, "f", b)),
                              bounds.Before(fn[ValueNamed(module, "f", "end")].inst));
  };
  EXPECT_FALSE(meet("row", "next"));
  EXPECT_FALSE(meet("left", "column"));
  EXPECT_FALSE(meet("row", "inner"));
  EXPECT_TRUE(meet("next", "inner"));
  EXPECT_TRUE(meet("row", "any_row"));
  EXPECT_TRUE(meet("row", "column"));
}

}  // namespace

}  // namespace reclaim
