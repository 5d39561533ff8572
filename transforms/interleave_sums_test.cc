#include "reclaim/transforms/interleave_sums.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Trial Interleaved(std::string_view step, int rounds, std::string_view range = "0..3") {
  return Try(Closed() + PromoteSlots() + Straighten() + TrustIndices("f"), {InterleaveSumsPass()},
             absl::StrCat(R"(
    fn f(rows: array<f64, 2>, columns: array<f64, 2>, n: i64) -> f64 { var all = 0.0
      for j in 1..n { var s = j as f64
        for k in )",
                          range, " { ", step, R"( }
        if s > all { print(j) }
        all = all * 0.5 + s }
      all }
    fn main() { let n = )",
                          rounds, R"(
      let at = fn(j: i64, k: i64) -> f64 { 1.0 / (3 * j % 7 + k + 1) as f64 }
      let rows = tabulate(n, 3, at)
      println(f(rows, copy(transpose(rows)), n)) })"));
}

TEST(InterleaveSums, RowsAreSummedSideBySideForAnyNumberOfThem) {
  for (const int rounds : {0, 1, 8, 9, 10, 20})
    EXPECT_EQ(Interleaved("s = s + rows[j, k]", rounds)["loops_interleaved"], 1);
}

TEST(InterleaveSums, ColumnsAreSummedAlongRowsInTiles) {
  for (const int rounds : {0, 2, 1027}) {
    const Trial trial = Interleaved("s = s * 0.9 + columns[k, j] * rows[0, k]", rounds);
    EXPECT_EQ(trial["loops_interchanged"], 1) << trial.ir;
  }
}

TEST(InterleaveSums, LeavesSumsThatDependOnTheirOrder) {
  for (const Trial& trial :
       {Interleaved("s = s + rows[j, k] * all", 9), Interleaved("s = s + rows[j, k]; print(k)", 9),
        Interleaved("s = s + rows[j, k]", 4, "0..j")})
    EXPECT_EQ(trial["loops_interleaved"] + trial["loops_interchanged"], 0) << trial.ir;
}

}  // namespace
}  // namespace reclaim
