#include "reclaim/transforms/sink_constructors.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(SinkConstructors, OnlyTheBranchesThatNeedAnObjectMakeIt) {
  const Trial trial = Try(Closed(), {SinkConstructorsPass()}, R"(
    fn pick(n: i64, rest: List) -> List { let xs = Cons(n, Cons(n, rest)); if n == 0 { return xs }; if n == 5 { xs } else { rest } }
    fn main() { var xs = Nil; for n in 0..9 { xs = pick(n, xs) }; match xs { Nil => print(0), Cons(x, _) => print(x) } })");
  EXPECT_EQ(trial.Count("construct Cons", "pick"), 4);
  EXPECT_EQ(trial.outcome.counters.allocations, 4);
}

TEST(SinkConstructors, NeverMovesIntoALoopOrPastAJoin) {
  const Trial trial =
      Try(Closed(), {SinkConstructorsPass()},
          R"(fn show(xs: List) { match xs { Nil => print(0), Cons(x, _) => print(x) } }
    fn looped(n: i64) { let xs = Cons(n, Nil); for i in 0..n { show(xs) } }
    fn joined(n: i64) { let xs = Cons(n, Nil); if n > 1 { show(xs) }; show(xs) }
    fn main() { looped(3); joined(2) })");
  EXPECT_EQ(trial["objects_sunk"], 0);
}

TEST(SinkConstructors, SaysWhenAnObjectHasTooManyUses) {
  const auto limits = [](int count) {
    return Try(Closed(), {SinkConstructorsPass()},
               absl::StrCat("extern fn look(xs: borrowed List)\nfn f(n: i64) { let xs = Cons(n, "
                            "Nil); if n > 0 { ",
                            Repeated(count, "look(xs);"), " } }"))
        .Limits();
  };
  EXPECT_EQ(limits(16), "");
  EXPECT_THAT(limits(17), testing::HasSubstr("more than 16 uses"));
}

}  // namespace

}  // namespace reclaim
