#include "reclaim/transforms/inline_calls.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(InlineCalls, InlinesThroughChainsAndKeepsTailCalls) {
  const Trial trial = Try(Closed(), {InlineCallsPass()}, R"(noinline fn far(x: i64) -> i64 = x
    fn a(x: i64) -> (i64, i64) = (x, far(x)); fn b(x: i64) -> i64 { let (p, q) = a(x); far(p + q) }
    fn tail(x: i64) -> i64 = b(x)
    fn main() { println(b(2)) })");
  EXPECT_EQ(trial.Count("@[ab] "), 0);
  EXPECT_EQ(trial.Count("tail_call @far", "tail"), 1);
  EXPECT_EQ(trial.outcome.output, "4\n");
}

TEST(InlineCalls, LeavesRecursionAndNoinline) {
  EXPECT_EQ(Try(Closed(), {InlineCallsPass()},
                "fn r(n: i64) -> i64 = if n == 0 { 0 } else { 1 + r(n - 1) }; noinline fn f() {}; "
                "fn main() { f(); println(r(2)) }")["calls_inlined"],
            0);
}

TEST(InlineCalls, SaysWhenTheOnlyCalleeIsTooLarge) {
  const auto limits = [](int count) {
    return Try(Closed(), {InlineCallsPass()},
               absl::StrCat("fn g(n: i64) { ", Repeated(count, "print(n);"),
                            " }\nfn main() { g(1) }"))
        .Limits();
  };
  EXPECT_EQ(limits(790), "");
  EXPECT_THAT(limits(810), testing::HasSubstr("`g` is not inlined: it has more than 800"));
}

TEST(InlineCalls, CopiesLittleIntoCodeThatDoesNotRepeat) {
  const auto inlined = [](std::string_view body, std::string_view round) {
    return Try(Closed() + Straighten(), {InlineCallsPass()},
               absl::StrCat("fn g(n: i64) { ", body, " }\nfn main() { ", round, " { ",
                            Repeated(400, "g(1);"), " } }"))["calls_inlined"];
  };
  const std::string straight = Repeated(7, "print(n);");
  EXPECT_EQ(inlined(straight, ""), 200);
  EXPECT_EQ(inlined(straight, "for i in 0..2"), 400);
  EXPECT_EQ(inlined("for i in 0..n { print(i); print(n) }", ""), 400);
}

TEST(InlineCalls, AFreshCellRaisesTheLimitOnlyIfTheCalleeLooksAtIt) {
  const auto inlined = [](std::string_view result) {
    return Try(
        Closed() + Straighten(), {InlineCallsPass()},
        absl::StrCat("fn g(xs: List, n: i64) -> List { ", Repeated(30, "print(n);"), result,
                     " }\nfn main() { let _ = g(Cons(1, Nil), 1); let _ = g(Cons(2, Nil), 2) }"))
        ["calls_inlined"];
  };
  EXPECT_EQ(inlined("match xs { Nil => xs, Cons(_, more) => more }"), 2);
  EXPECT_EQ(inlined("Cons(n, xs)"), 0);
}

TEST(InlineCalls, InlinesARecursiveGroupIntoItsEntryButOnlyAtTailCalls) {
  const auto inlined = [](std::string_view call) {
    return Try(Closed() + Straighten(), {InlineCallsPass()},
               absl::StrCat(R"(
      fn odd(n: i64) -> List { if n == 0 { return Nil }; Cons(1, even(n - 1)) }
      noinline fn even(n: i64) -> List = if n == 0 { Nil } else { )",
                            call, R"( }
      fn main() { println(match even(4) { Nil => 0, Cons(x, _) => x }) })"))["calls_inlined"];
  };
  EXPECT_EQ(inlined("odd(n - 1)"), 1);
  EXPECT_EQ(inlined("Cons(2, odd(n - 1))"), 0);
}

}  // namespace

}  // namespace reclaim
