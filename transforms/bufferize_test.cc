#include "reclaim/transforms/bufferize.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(Bufferize, AllocatesSlotsAndKeepsOnlyTailCallsOnCycles) {
  const Trial trial = Try(Closed(), {BufferizePass()},
                          R"(fn ping(p: ptr<i64>) -> i64 = if *p > 0 { *p } else { pong(p) }
    fn pong(p: ptr<i64>) -> i64 { *p = 1; ping(p) }
    fn start() -> i64 { var x = 0; ping(&x) }
    fn main() { println(start()) })");
  EXPECT_EQ(trial["slots_allocated"], 1);
  EXPECT_EQ(trial.Count("tail_call"), 2);
}

TEST(Bufferize, UpdatesANewArrayWithoutATestEvenWhileLendingIt) {
  const Trial trial = Try(Closed(), {BufferizePass()}, R"(fn first(a: array<i64>) -> i64 = a[0]
    fn main() { var a = fill(5, 1); for i in 1..5 { a[i] = a[i - 1] + first(a) }; println(a[4]) })");
  EXPECT_EQ(trial.Count("make_unique"), 0);
  EXPECT_EQ(trial.outcome.counters.copied_bytes, 0);
}

TEST(Bufferize, CopiesWhileAnOldVersionOrAViewOfItIsNeeded) {
  const Trial trial = Try(
      Closed(), {BufferizePass()},
      R"(fn main() { var a = iota(4); let view = a[1..]; a[1] = 9; a[2] = 8; println(view[0], a[1]) })");
  EXPECT_EQ(trial["updates_tested"], 1);
  EXPECT_EQ(trial.outcome.output, "19\n");
  EXPECT_EQ(trial.outcome.counters.copied_bytes, 32);
}

TEST(Bufferize, AParameterIsCopiedOnlyIfItIsShared) {
  const Trial trial = Try(Closed(), {BufferizePass()},
                          R"(fn set(a: array<i64>) -> array<i64> { var b = a; b[0] = 7; b }
    fn main() { let kept = iota(2); println(set(iota(100))[0], set(kept)[0], kept[0]) })");
  EXPECT_EQ(trial.outcome.counters.copied_bytes, 16);
}

TEST(Bufferize, SaysWhenACycleOfTailCallsNeedsATrampoline) {
  const auto limits = [](int count, int length = 0) {
    return Try(Closed(), {BufferizePass()},
               absl::StrCat("fn first() { ", Repeated(length, "print(1);"),
                            Repeated(count - 1, "f#() }\nfn f#() { "), "first() }"))
        .Limits();
  };
  EXPECT_EQ(limits(8), "");
  EXPECT_THAT(limits(9), testing::HasSubstr("trampoline"));
  EXPECT_EQ(limits(2, 7000), "");
  EXPECT_THAT(limits(2, 16000), testing::HasSubstr("trampoline"));
}

TEST(Bufferize, ARecursionHandsOverTheArraysThatItMakesAndLendsTheOthers) {
  const Trial trial = Try(Closed(), {BufferizePass()}, R"(
    fn go(fresh: array<i64>, same: array<i64>, n: i64) -> i64 {
      let k = fresh[0] + same[0]
      if n == 0 { 0 } else { go(iota(100), same, n - 1) + k } }
    fn main() { println(go(iota(100), iota(1), 20)) })");
  EXPECT_EQ(trial.Count("%fresh: array<i64>, %same: scoped"), 1) << trial.ir;
  EXPECT_EQ(trial.outcome.counters.peak_bytes, 101 * 8);
}

}  // namespace

}  // namespace reclaim
