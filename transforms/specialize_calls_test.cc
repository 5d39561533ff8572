#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(SpecializeCalls, MakesOneVersionPerClosureThroughRecursion) {
  const Trial trial = Try(kClosed, "specialize-calls simplify remove-dead-functions", R"(
    fn sum(n: i64, f: fn(i64) -> i64) -> i64 = if n == 0 { 0 } else { f(n) + sum(n - 1, f) }
    fn scaled(k: i64) -> i64 = sum(3, fn(x: i64) -> i64 { x * k })
    fn main() { println(scaled(2), " ", sum(2, fn(x: i64) -> i64 { x })) })");
  EXPECT_EQ(trial.Count("fn sum"), 2);
  EXPECT_EQ(trial.Count("closure|apply"), 0);
}

TEST(SpecializeCalls, LeavesAClosureThatTheCalleeKeeps) {
  EXPECT_EQ(
      Try(kClosed, "specialize-calls", R"(fn keep(f: fn() -> i64) -> fn() -> i64 { print(f()); f }
    fn main() { let k = 1; println(keep(fn() -> i64 { k })()) })")["versions_made"],
      0);
}

}  // namespace

}  // namespace reclaim
