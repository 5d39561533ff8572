#include "reclaim/transforms/unbranch_totals.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Trial Unbranched(std::string_view step) {
  return Try(Closed() + PromoteSlots() + Straighten(), {UnbranchTotalsPass()},
             absl::StrCat(R"(
    noinline fn f(a: array<i64>) { var n = 0; var t: u8 = 250; var s = 0.5
      for i in 0..len(a) { let x = a[i]; )",
                          step, R"( }
      println(n, " ", t, " ", s) }
    fn main() { f([3, 0, 7, 2, 9]) })"));
}

TEST(UnbranchTotals, CountsAndSumsOnEitherSide) {
  const std::pair<const char*, const char*> cases[] = {
      {"if x > 2 { n = n + 1 }", "3 250 0.5\n"},
      {"if x > 2 { } else { n = x * 2 + n }", "4 250 0.5\n"},
      {"if x > 2 { n = n + 1; t = t + x as u8 }", "3 13 0.5\n"}};
  for (const auto& [step, output] : cases) {
    const Trial trial = Unbranched(step);
    EXPECT_EQ(trial["branches_removed"], 1) << step;
    EXPECT_EQ(trial.Count("branch ", "f"), 1) << trial.ir;
    EXPECT_EQ(trial.outcome.output, output);
  }
}

TEST(UnbranchTotals, LeavesWhatMayTrapReadsOrDoesMoreThanAdd) {
  for (const char* step :
       {"if x != 0 { n = n + 9 / x }", "if x < 5 { n = n + a[x] }", "if x > 2 { n = n * 2 + 1 }",
        "if x > 2 { s = s + 1.0 }", "if x > 2 { n = n + 1; print(x) }"})
    EXPECT_EQ(Unbranched(step)["branches_removed"], 0) << step;
}

}  // namespace
}  // namespace reclaim
