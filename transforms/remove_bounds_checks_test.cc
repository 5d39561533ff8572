#include "reclaim/transforms/remove_bounds_checks.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Trial Improved(std::string_view text) {
  return Try(Closed() + Straighten(), {RemoveBoundsChecksPass()}, text);
}

TEST(RemoveBoundsChecks, FollowsSizesThroughUpdatesInALoop) {
  const Trial trial = Improved(
      "fn f(n: i64) -> array<i64> { var a = fill(n, 1); for i in 1..len(a) { a[i] = a[i - 1] * 2 "
      "}; a }; fn main() { println(f(4)[3]) }");
  EXPECT_EQ(trial.Count("(?:index|update|dim) ", "f"), 0) << trial.ir;
  EXPECT_EQ(trial.outcome.output, "8\n");
}

TEST(RemoveBoundsChecks, KeepsChecksThatCanFail) {
  EXPECT_EQ(Improved("fn main() { let a = iota(3); for i in 0..len(a) { print(a[i + 1]) } }")
                .outcome.message,
            "index out of bounds");
  EXPECT_EQ(
      Improved("fn f(a: array<i64>) -> i64 = len(iota(len(a) - 2)); fn main() { println(f([1])) }")
          .outcome.message,
      "the size of an array is negative");
}

TEST(RemoveBoundsChecks, SaysWhenASumIsTooLong) {
  const auto limits = [](int count) {
    return Try(Closed(), {RemoveBoundsChecksPass()},
               absl::StrCat("fn f(a: array<i64>, ", Repeated(count, "n#: i64", ", "),
                            ") -> i64 = a[", Repeated(count, "n#", " + "), "]"))
        .Limits();
  };
  EXPECT_EQ(limits(6), "");
  EXPECT_THAT(limits(7), testing::HasSubstr("more than 6 terms"));
}

}  // namespace

}  // namespace reclaim
