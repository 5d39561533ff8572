#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(ThreadJumps, SkipsATestThatTheEdgeDecides) {
  const Trial trial =
      Try("construct-ssa convert-closures simplify", "thread-jumps construct-ssa simplify", R"(
    fn f(n: i64) -> i64 = match (if n > 0 { Cons(n, Nil) } else { Nil }) { Nil => -1, Cons(x, _) => x }
    fn main() { println(f(0), f(4)) })");
  EXPECT_EQ(trial.Count("match|construct|slot"), 0) << trial.ir;
}

TEST(ThreadJumps, LeavesLoopHeadersAndUnknownArguments) {
  EXPECT_EQ(
      Try(kClosed, "thread-jumps",
          "fn f(a: bool, b: bool) { for i in 0..3 { if (if a { b } else { !b }) { print(i) } } }")
          ["edges_threaded"],
      0);
}

}  // namespace

}  // namespace reclaim
