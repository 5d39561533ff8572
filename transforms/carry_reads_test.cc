#include "reclaim/transforms/carry_reads.h"

#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Trial Carried(std::string_view step, std::string_view args = "0, 5") {
  return Try(Closed() + PromoteSlots() + Straighten(), {CarryReadsPass()},
             absl::StrCat(R"(
    noinline fn f(given: array<i64>, g: array<i64, 2>, from: i64, n: i64) { var best = from; var a = given
      for i in 0..n { )",
                          step, R"( }
      println(best) }
    fn main() { f([3, 5, 1, 7, 1], tabulate(5, 2, fn(i: i64, j: i64) -> i64 { i * j % 4 }), )",
                          args, ") }"));
}

constexpr std::string_view kLeast = "if a[i] < a[best] { best = i }";

TEST(CarryReads, CarriesTheElementOfTheBestIndexSoFar) {
  const std::pair<std::string_view, const char*> cases[] = {
      {kLeast, "2\n"},
      {"if g[i, 1] > g[best, 1] { best = i }", "3\n"},
      {"let x = a[i]; if x > a[best] { if i % 2 == 1 { best = i } }", "3\n"},
      {"if a[best] >= a[4 - i] { print(a[best]) }; let k = i / 2; if a[k] > 4 { best = k }",
       "33551\n"}};
  for (const auto& [step, output] : cases) {
    const Trial trial = Carried(step);
    EXPECT_EQ(trial["reads_carried"], 1) << step << trial.ir;
    EXPECT_EQ(trial.outcome.output, output) << step;
  }
}

TEST(CarryReads, AFirstIndexOutOfBoundsTrapsOnlyIfARoundReadsIt) {
  EXPECT_EQ(Carried(kLeast, "9, 0").outcome.output, "9\n");
  const Trial trial = Carried(absl::StrCat("print(i); ", kLeast), "-1, 5");
  EXPECT_EQ(trial["reads_carried"], 1);
  EXPECT_EQ(trial.outcome.output, "0");
}

TEST(CarryReads, LeavesAnIndexThatWasNotReadAndAnArrayThatChanges) {
  for (const char* step :
       {"if a[i] < a[best] { best = i - 1 }", "if a[best] > 2 { best = i }",
        "if a[best] > 2 && a[i] > 2 || i == 2 { best = i }",
        "if a[i] < a[best] { best = i }; a[0] = i", "if g[i, 0] < g[best, 1] { best = i }"})
    EXPECT_EQ(Carried(step)["reads_carried"], 0) << step;
}

}  // namespace
}  // namespace reclaim
