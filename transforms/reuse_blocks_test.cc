#include "reclaim/transforms/reuse_blocks.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Trial Reused(std::string_view body) {
  return Try(Buffered(), {ReuseBlocksPass()},
             absl::StrCat("fn next(x: i64) -> i64 = x + 1\nnoinline fn f(n: i64) {\n", body,
                          "}\nfn main() { f(10) }"));
}

TEST(ReuseBlocks, AChainNeedsTwoBlocks) {
  const Trial trial = Reused("println(map(next, map(next, map(next, iota(n))))[0])");
  EXPECT_EQ(trial.Count("blank"), 2);
}

TEST(ReuseBlocks, ALoopAlternatesBetweenTwoBlocksAndKeepsItsTemporary) {
  EXPECT_EQ(Reused("var a = iota(n); for _ in 0..50 { a = map(next, a) }; println(a[0])")
                .outcome.counters.allocations,
            2);
  EXPECT_EQ(Reused("for i in 0..n { print(iota(n)[i]) }").outcome.counters.allocations, 1);
}

TEST(ReuseBlocks, LeavesABlockThatIsLiveOrSharedOrOfAnotherSize) {
  EXPECT_EQ(Reused("let a = iota(n); let b = iota(n); print(a[1], b[1]); print(iota(n + 1)[0])")
                ["blocks_merged"],
            0);
  EXPECT_EQ(Reused("let first = iota(n); var a = first; for _ in 0..5 { a = map(next, a) }; "
                   "println(a[0], first[0])")
                .outcome.output,
            "50\n");
}

TEST(ReuseBlocks, KeepsNoDeadBlockAcrossAnotherAllocation) {
  EXPECT_EQ(Reused("print(iota(n)[0]); print(iota(99)[0]); print(iota(n)[0])")
                .outcome.counters.peak_bytes,
            99 * 8);
}

}  // namespace

}  // namespace reclaim
