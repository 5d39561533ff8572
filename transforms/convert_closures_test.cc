#include "reclaim/transforms/convert_closures.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/construct_ssa.h"

namespace reclaim {
namespace {

TEST(ConvertClosures, MakesNoObjectForFunctionsThatAreOnlyCalled) {
  const Trial trial = Try({ConstructSsaPass()}, {ConvertClosuresPass()},
                          R"(fn main() { let step = 2; let unused = 3; let half = 0.5
    fn even(n: i64) -> f64 = if n <= 0 { half } else { odd(n - step) }
    fn odd(n: i64) -> f64 = even(n - 1)
    fn never() -> i64 = unused
    println(even(9)) })");
  EXPECT_EQ(trial.Count(R"(fn (?:even|odd)\(%step: i64, %half: f64, %n: i64\))"), 2);
  EXPECT_EQ(trial.Count("closure|outer|never"), 0);
  EXPECT_EQ(trial.outcome.counters.allocations, 0);
}

TEST(ConvertClosures, MutuallyRecursiveClosuresFormNoCycle) {
  const Trial trial =
      Try({ConstructSsaPass()}, {ConvertClosuresPass()}, R"(data Next { Next(f: fn(i64) -> Next) }
    fn start(label: str) -> Next {
      fn ping(n: i64) -> Next { print(label, n); Next(pong) }
      fn pong(n: i64) -> Next { print("-"); Next(ping) }
      Next(ping) }
    fn main() { var next = start(to_string(7)); for i in 0..3 { next = next.f(i) } })");
  EXPECT_EQ(trial.outcome.output, "70-72");
}

TEST(ConvertClosures, CapturedSlotsAreSharedAndFreshInEachIteration) {
  const Trial trial = Try({ConstructSsaPass()}, {ConvertClosuresPass()}, R"(fn main() {
    var first = fn() -> i64 { 0 }
    for i in 0..2 { var n = i * 10
      let next = fn() -> i64 { n = n + 1; n }
      print(next(), " "); if i == 0 { first = next } }
    print(first()) })");
  EXPECT_EQ(trial.outcome.output, "1 11 2");
}

TEST(ConvertClosures, LeavesTopLevelSignaturesAlone) {
  const Trial trial = Try({}, {ConvertClosuresPass()},
                          "export fn twice(f: fn(i64) -> i64, x: i64) -> i64 = f(f(x))");
  EXPECT_EQ(trial["functions_lifted"], 0);
  EXPECT_EQ(trial.Count(R"(export fn twice\(%f: fn\(i64\) -> i64, %x: i64\))"), 1);
}

}  // namespace

}  // namespace reclaim
