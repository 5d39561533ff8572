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

TEST(MakeConstants, SeesThroughABoxThatNeedsNoCell) {
  const auto constants = [](std::string_view value) {
    return Try(Closed(), {MakeConstantsPass()},
               absl::StrCat("data Two { Two(any, any) }\nfn f(xs: List) -> Two = Two(", value,
                            " as any, true as any)\nfn main() { let _ = f(Nil) }"))["constants"];
  };
  EXPECT_EQ(constants("Cons(1, Nil)"), 2);
  EXPECT_EQ(constants("xs"), 0);
}

}  // namespace

}  // namespace reclaim
