#include "reclaim/transforms/thread_jumps.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(ThreadJumps, SkipsATestThatTheEdgeDecides) {
  const Trial trial = Try(Closed() + Straighten(), {ThreadJumpsPass()}, R"(
    fn f(n: i64) -> i64 = match (if n > 0 { Cons(n, Nil) } else { Nil }) { Nil => -1, Cons(x, _) => x }
    fn main() { println(f(0), f(4)) })");
  EXPECT_EQ(trial["edges_threaded"], 2);
  EXPECT_EQ(trial.Count("match"), 0) << trial.ir;
}

TEST(ThreadJumps, LeavesLoopHeadersAndUnknownArguments) {
  EXPECT_EQ(
      Try(Closed(), {ThreadJumpsPass()},
          "fn f(a: bool, b: bool) { for i in 0..3 { if (if a { b } else { !b }) { print(i) } } }")
          ["edges_threaded"],
      0);
}

TEST(ThreadJumps, SaysWhenTheBlockOfAKnownTestIsTooLong) {
  const auto limits = [](int count) {
    return Try(Closed() + Straighten(), {ThreadJumpsPass()},
               absl::StrCat("fn f(n: i64, a: bool) { let c = if a { true } else { n > 0 }; ",
                            Repeated(count, "print(n);"), " if c { print(1) } }"))
        .Limits();
  };
  EXPECT_EQ(limits(5), "");
  EXPECT_THAT(limits(6), testing::HasSubstr("more than 6 instructions"));
}

TEST(ThreadJumps, PassesALoopHeaderOnlyToLeaveTheLoop) {
  const auto threaded = [](std::string_view next) {
    return Try(Closed() + PromoteSlots() + Straighten(), {ThreadJumpsPass()},
               absl::StrCat(R"(
      fn f(all: List) { var xs = all
        loop { match xs { Nil => { return }, Cons(x, rest) => { print(x); if x > 1 { xs = rest; continue }; xs = )",
                            next, R"( } } } }
      fn main() { f(Cons(2, Cons(1, Nil))) })"))["edges_threaded"];
  };
  EXPECT_EQ(threaded("Nil"), 1);
  EXPECT_EQ(threaded("Cons(5, Nil)"), 0);
}

}  // namespace

}  // namespace reclaim
