#include "reclaim/transforms/hoist_allocations.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/bufferize.h"
#include "reclaim/transforms/remove_bounds_checks.h"

namespace reclaim {
namespace {

int64_t Hoisted(std::string_view body) {
  return Try(
      Closed() + Straighten() + RemoveBoundsChecksPass() + Straighten() + BufferizePass(),
      {HoistAllocationsPass()},
      absl::StrCat("noinline fn f(i: i64, j: i64, m: array<i64, 2>, kept: Kept) -> array<i64> {\n",
                   body, R"( }
    data Kept { Kept(row: array<i64>) }
    fn main() { let m = fill(3, iota(3)); println(f(2, 1, m, Kept(m[0]))[1]) })"))
      ["destinations_hoisted"];
}

TEST(HoistAllocations, MovesADestinationWithItsSizeAndIndices) {
  EXPECT_GT(Hoisted("iota(i) ++ iota(j)"), 0);
  EXPECT_GT(Hoisted("let t = iota(3); var out = m; out[i / 2] = t; out[0]"), 0);
}

TEST(HoistAllocations, MovesNoSizeCheckAboveOutputAndNoAllocationAboveATrap) {
  EXPECT_EQ(Hoisted("let p = iota(i); println(); var d = fill(j + 2, 0); d[..2] = p; d"), 0);
  EXPECT_EQ(Hoisted("let p = iota(i); if i > 9 { trap(\"too large\") }; copy(p)"), 0);
}

TEST(HoistAllocations, LeavesNoLoopOrArm) {
  EXPECT_EQ(Hoisted("let p = iota(i); var out = m[0]; for _ in 0..j { out = copy(p) }; out"), 0);
  EXPECT_EQ(Hoisted("let p = iota(i); if j > 0 { copy(p) } else { m[0] }"), 0);
}

TEST(HoistAllocations, MakeUniqueStaysBelowTheReleaseOfAPossibleAlias) {
  EXPECT_EQ(Hoisted("let t = tabulate(3, fn(k: i64) -> i64 { kept.row[k] }); var out = m; out[i] = "
                    "t; out[0]"),
            0);
}

}  // namespace

}  // namespace reclaim
