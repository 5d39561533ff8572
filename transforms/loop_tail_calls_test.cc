#include "reclaim/transforms/loop_tail_calls.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(LoopTailCalls, CarriesOnlyWhatChanges) {
  const Trial trial = Try(
      Closed(), {LoopTailCallsPass()},
      R"(fn f(n: i64, a: i64, b: i64, step: i64) -> i64 = if n <= 0 { a } else { f(n - step, b, a, step) }
    fn main() { println(f(3, 1, 2, 1)) })");
  EXPECT_EQ(trial.Count(R"(\^again\(%\S+ i64, %\S+ i64, %\S+ i64\):)"), 1);
  EXPECT_EQ(trial.outcome.output, "2\n");
}

TEST(LoopTailCalls, LeavesOtherCalls) {
  EXPECT_EQ(Try(Closed(), {LoopTailCallsPass()},
                "fn f(n: i64) -> i64 = if n == 0 { g(n) } else { 1 + f(n - 1) }; fn g(n: i64) -> "
                "i64 = f(n)")["calls_looped"],
            0);
}

}  // namespace

}  // namespace reclaim
