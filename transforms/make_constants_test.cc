#include "reclaim/transforms/make_constants.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(MakeConstants, MakesStaticDataOfConstantCellsOnly) {
  const Trial trial = Try(Closed(), {MakeConstantsPass()},
                          "fn f(x: i64) -> List = Cons(x, Cons(1, Cons(2, Nil))); fn main() { for "
                          "i in 0..3 { let _ = f(i) } }");
  EXPECT_EQ(trial["constants"], 2);
  EXPECT_EQ(trial.outcome.counters.allocations, 3);
}

TEST(MakeConstants, LeavesACellAroundAnythingThatVaries) {
  const Trial trial =
      Try(Closed(), {MakeConstantsPass()},
          "fn f(n: i64) -> List = Cons(1, Cons(n, Nil))\nfn main() { let _ = f(2) }");
  EXPECT_EQ(trial["constants"], 0);
  EXPECT_EQ(trial.outcome.counters.allocations, 2);
}

}  // namespace

}  // namespace reclaim
