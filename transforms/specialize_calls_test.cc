#include "reclaim/transforms/specialize_calls.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(SpecializeCalls, MakesOneVersionPerClosureThroughRecursion) {
  const Trial trial = Try(Closed(), {SpecializeCallsPass()}, R"(
    fn sum(n: i64, f: fn(i64) -> i64) -> i64 = if n == 0 { 0 } else { f(n) + sum(n - 1, f) }
    fn scaled(k: i64) -> i64 = sum(3, fn(x: i64) -> i64 { x * k })
    fn main() { println(scaled(2), " ", sum(2, fn(x: i64) -> i64 { x })) })");
  EXPECT_EQ(trial["versions_made"], 2);
  EXPECT_EQ(trial["calls_redirected"], 4);
}

TEST(SpecializeCalls, LeavesAClosureThatTheCalleeKeeps) {
  EXPECT_EQ(Try(Closed(), {SpecializeCallsPass()},
                R"(fn keep(f: fn() -> i64) -> fn() -> i64 { print(f()); f }
    fn main() { let k = 1; println(keep(fn() -> i64 { k })()) })")["versions_made"],
            0);
}

TEST(SpecializeCalls, SaysWhenAClosureCapturesTooMuch) {
  const auto limits = [](int count) {
    return Try(Closed(), {SpecializeCallsPass()},
               absl::StrCat("fn run(f: fn() -> i64) -> i64 = f()\nfn main() { ",
                            Repeated(count, "let v# = #;"), " println(run(fn() -> i64 { ",
                            Repeated(count, "v#", " + "), " })) }"))
        .Limits();
  };
  EXPECT_EQ(limits(16), "");
  EXPECT_THAT(limits(17), testing::HasSubstr("more than 16 values"));
}

}  // namespace

}  // namespace reclaim
