#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

// `Try` also has the checker verify each way out, and fails on a leak.
Outcome Ran(std::string_view text) {
  return Try({}, Closed(),
             absl::StrCat(R"(
    data Error { Empty, Bad(code: i64, why: str) }
    fn check(n: i64) -> i64 = if n < 0 { raise(Bad(n, "minus " ++ to_string(0 - n))) } else { n }
    fn why(e: any) -> str = match e { Bad(_, s) => s, _ => "other" }
    )",
                          text))
      .outcome;
}

TEST(Exceptions, TheNearestHandlerGetsTheValue) {
  EXPECT_EQ(Ran(R"(fn main() {
      let a = try { try { check(-1) } catch e { print(why(e)); 5 } + check(2) } catch e { 100 }
      let b = try { try { check(-1) } catch e { check(-2) } } catch e { print(why(e)); 100 }
      println(" ", a, " ", b) })")
                .output,
            "minus 1minus 2 7 100\n");
}

TEST(Exceptions, WhatWasHalfBuiltIsFreed) {
  EXPECT_EQ(Ran(R"(
    fn checked(xs: List) -> List = match xs { Nil => Nil, Cons(x, r) => Cons(check(x), checked(r)) }
    fn main() {
      println(try { let _ = checked(Cons(1, Cons(2, Cons(-3, Cons(4, Nil))))); "" } catch e { why(e) })
      println(try { len(tabulate(5, fn(i: i64) -> str { to_string(check(2 - i)) })) } catch e { -1 })
      println(try { len(map(fn(s: str) -> str { s ++ to_string(check(1 - len(s))) }, ["a", "bc"])) } catch e { -2 })
    })")
                .output,
            "minus 3\n-1\n-2\n");
}

TEST(Exceptions, AHandlerSeesVariablesAsTheyWereAndMayLeaveALoop) {
  EXPECT_EQ(Ran(R"(fn main() {
      var seen = ""
      for i in 0..9 {
        try { seen = seen ++ "a"; if i == 0 { continue }; let _ = check(1 - i); seen = seen ++ "b" } catch e { break }
      }
      println(seen) })")
                .output,
            "aaba\n");
}

TEST(Exceptions, ACallInsideTryIsNoTailCall) {
  EXPECT_EQ(Ran(R"(fn f() -> i64 { try { return check(-1) } catch e { 8 } }
    fn main() { println(f()) })")
                .output,
            "8\n");
}

TEST(Exceptions, StopAnApplicationToTooManyArguments) {
  EXPECT_EQ(Ran(R"(fn first(a: any) -> any = raise(Empty)
    fn main() { println(try { partial(first)(1, "x" ++ "y") as i64 } catch e { 3 }) })")
                .output,
            "3\n");
}

TEST(Exceptions, OneThatNobodyCatchesIsATrapWhereItWasRaised) {
  const Outcome outcome = Ran(R"(fn main() { print("before"); println(check(-1)) })");
  EXPECT_EQ(outcome.output, "before");
  EXPECT_EQ(outcome.message, "uncaught exception: Bad");
  EXPECT_EQ(outcome.location.line, 3U);
  EXPECT_EQ(Ran(R"(fn main() { raise("no " ++ "way") })").message, "uncaught exception: no way");
}

TEST(Exceptions, DoNotLeaveTheInitializerOfAGlobal) {
  EXPECT_THAT(Ran(R"(lazy global g: i64 = check(-1)
    fn main() { println(try { g } catch e { 0 }) })")
                  .message,
              HasSubstr("uncaught exception"));
}

TEST(Exceptions, TheirWordsAreStillNames) {
  EXPECT_EQ(Try({}, Closed(), R"(data R { R(mutable: i64, catch: i64) }
    fn raise(try: i64) -> i64 { if try > 0 { try } else { 0 } }
    fn main() { let try = true; let catch = R(1, 2)
      if try { println(raise(catch.catch) + catch.mutable) } })")
                .outcome.output,
            "3\n");
}

TEST(Exceptions, ATryNeedsItsCatch) {
  EXPECT_THAT(Refusal("fn f() -> i64 = try { 1 }"), HasSubstr("try"));
}

}  // namespace
}  // namespace reclaim
