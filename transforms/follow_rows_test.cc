#include "reclaim/transforms/follow_rows.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

// `a` has 3 rows and 4 columns. `Try` compares what the program prints before and after.
Trial Followed(std::string_view body, std::string_view sizes = "3, 4") {
  return Try(Closed() + PromoteSlots() + Straighten() + TrustIndices("f"), {FollowRowsPass()},
             absl::StrCat(R"(
    fn f(a: array<i64, 2>, rows: i64, columns: i64) { )",
                          body, R"( }
    fn main() { f(tabulate(3, 4, fn(i: i64, j: i64) -> i64 { i * 10 + j }), )",
                          sizes, ") }"));
}

Trial DownColumns(std::string_view step, std::string_view sizes = "3, 4") {
  return Followed(
      absl::StrCat("var t = 0; var s = 0.5; var b = a\nfor j in 1..columns { for i in 1..rows { ",
                   step, " } }\nprintln(t, s, b)"),
      sizes);
}

TEST(FollowRows, SwapsLoopsThatTotalIntegersOrTouchTheirOwnPlace) {
  for (const char* step : {"t = t + a[i, j] * i", "if a[i, j] > 12 { t = t + j }",
                           "b[i, j] = b[i, j] * i - a[i - 1, j]", "if i != j { b[i - 1, j] = j }"})
    EXPECT_EQ(DownColumns(step)["nests_swapped"], 1) << step;
  EXPECT_EQ(DownColumns("t = t + a[i, j] * i").outcome.output.substr(0, 3), "168");
}

TEST(FollowRows, AnEmptyOuterLoopStaysQuick) {
  for (const char* sizes : {"1000000000000, 0", "0, 4", "2, 2"})
    EXPECT_EQ(DownColumns("t = t + a[i, j]", sizes)["nests_swapped"], 1);
}

TEST(FollowRows, LeavesRoundsThatDependOnTheirOrder) {
  for (const char* step :
       {"t = t * 3 + a[i, j]", "s = s + a[i, j] as f64", "b[i, j] = b[i - 1, j - 1] + 1",
        "b[i, 0] = a[i, j]", "print(a[i, j])", "t = t + 100 / a[i, j]",
        "t = t + a[i, j]; b[i, j] = t", "if a[i, j] == 21 { break }; t = t + 1"})
    EXPECT_EQ(DownColumns(step)["nests_swapped"], 0) << step;
  EXPECT_EQ(Followed("var t = 0; for j in 0..3 { for i in 0..j { t = t + a[i, j] } }; print(t)")
                ["nests_swapped"],
            0);
}

TEST(FollowRows, LeavesWhatRunsAlongRowsOrGainsNothing) {
  EXPECT_EQ(
      Followed("var t = 0; for i in 0..rows { for j in 0..columns { t = t + a[i, j] } }; print(t)")
          ["nests_swapped"],
      0);
  EXPECT_EQ(
      Followed("var t = 0; for i in 0..3 { for j in 0..3 { t = t + a[i, j] * a[j, i] } }; print(t)")
          ["nests_swapped"],
      0);
}

TEST(FollowRows, SeesThroughATransposeAndAMatrixLaidOutByHand) {
  EXPECT_EQ(Followed("let c = transpose(a); var t = 0; for j in 0..columns { for i in 0..rows { t "
                     "= t + c[j, i] } }; print(t)")["nests_swapped"],
            1);
  const auto flat = [](std::string_view index) {
    return Followed(absl::StrCat(
        "let c = iota(16); var t = 0; for j in 0..columns { for i in 0..rows { t = t + c[", index,
        "] } }; print(t)"))["nests_swapped"];
  };
  EXPECT_EQ(flat("i * columns + j"), 1);
  EXPECT_EQ(flat("j * rows + i"), 0);
}

TEST(FollowRows, TurnsATemporaryThatIsReadDownItsColumnsUnlessItIsSeenWhole) {
  const auto turned = [](std::string_view after) {
    return Followed(absl::StrCat(R"(var b = fill(rows, columns, 0)
      for j in 0..columns { for i in 0..rows { b[i, j] = i - 2 * j; print(i) } }
      for j in 0..dim(b, 1) { for i in 0..len(b) { print(b[i, j]) } }
      )",
                                 after))["arrays_turned"];
  };
  EXPECT_EQ(turned(""), 1);
  EXPECT_EQ(turned("println(transpose(b)[1..])"), 1);
  EXPECT_EQ(turned("println(b[1..])"), 0);
}

}  // namespace
}  // namespace reclaim
