#include "reclaim/transforms/hoist_closed_terms.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(HoistClosedTerms, EqualTermsAreEvaluatedOnceAndOnlyIfNeeded) {
  const Trial trial = Try(Closed(), {HoistClosedCallsPass()}, R"(
    pure fn upto(n: i64) -> List = if n == 0 { Nil } else { Cons(n, upto(n - 1)) }
    pure fn first(xs: List) -> i64 = match xs { Nil => 0, Cons(x, _) => x }
    fn main() { for i in 0..5 { print(first(upto(3)), first(upto(3))); if i > 9 { print(first(upto(1000))) } } })");
  EXPECT_EQ(trial.Count("lazy global"), 2);
  EXPECT_EQ(trial.outcome.counters.allocations, 3);
}

TEST(HoistClosedTerms, LeavesEffectsVariablesAndObservers) {
  const Trial trial = Try(Closed(), {HoistClosedTermsPass()},
                          R"(extern pure fn address(s: observed borrowed str) -> i64
    fn loud(n: i64) -> i64 { print(n); n }
    pure fn quiet(n: i64) -> i64 = n
    export fn f(n: i64) -> i64 = loud(1) + quiet(n) + address("s"))");
  EXPECT_EQ(trial["terms_hoisted"], 0);
}

TEST(HoistClosedTerms, LeavesWhatIsBuiltOnlyToBeUpdated) {
  const auto hoisted = [](const std::string& term) {
    const std::string text = R"(extern pure fn empty(room: i64) -> unique str
      extern pure fn push(s: updated str, c: i64) -> str
      extern pure fn table() -> str
      export fn f(n: i64) { print()" +
                             term + ") }";
    return Try(Closed(), {HoistClosedCallsPass()}, text)["terms_hoisted"];
  };
  EXPECT_EQ(hoisted("push(empty(1), n)"), 0);
  EXPECT_EQ(hoisted("push(push(empty(2), 1), n)"), 0);
  EXPECT_EQ(hoisted("push(push(empty(2), 1), 2)"), 1);
  EXPECT_EQ(hoisted("push(table(), n)"), 1);
}

TEST(HoistClosedTerms, ObjectsMoveOnlyOnRequest) {
  constexpr char kText[] = R"(data Held { Held(any) }
    noinline fn show(h: Held) { match h { Held(x) => print(x as f64) } }
    fn main() { for i in 0..5 { show(Held(2.5)) } })";
  EXPECT_EQ(Try(Closed(), {HoistClosedCallsPass()}, kText).outcome.counters.allocations, 10);
  EXPECT_EQ(Try(Closed(), {HoistClosedTermsPass()}, kText).outcome.counters.allocations, 2);
}

// `f` stores 4 and `second` in an array `%table`, and returns the `%x` that `use` defines.
Trial WithTable(std::string_view second, std::string_view use) {
  return Try(Closed(), {HoistClosedTermsPass()},
             absl::StrCat(R"(
    fn f(%i: i64) -> i64 {
    ^0:
      %zero: i64 = const 0
      %one: i64 = const 1
      %two: i64 = const 2
      %four: i64 = const 4
      %blank: array<i64> = blank %two
      %half: array<i64> = update[in_bounds] %blank, %zero, %four
      %table: array<i64> = update[in_bounds] %half, %one, )",
                          second, "\n", use, R"(
      return %x
    }
    fn main() { for i in 0..3 { print(f(i % 2)) } })"));
}

constexpr char kRead[] = "%x: i64 = index %table, %i";

TEST(HoistClosedTerms, ALiteralArrayThatIsOnlyReadIsBuiltOnce) {
  const Trial trial = WithTable("%two", kRead);
  EXPECT_EQ(trial.outcome.output, "424");
  EXPECT_EQ(trial.outcome.counters.allocations, 1);
}

TEST(HoistClosedTerms, LeavesALiteralArrayThatVariesOrIsUpdated) {
  EXPECT_EQ(WithTable("%i", kRead)["terms_hoisted"], 0);
  const Trial updated = WithTable("%two", R"(%b: array<i64> = update %table, %i, %zero
                                             %x: i64 = index %b, %one)");
  EXPECT_EQ(updated["terms_hoisted"], 0);
  EXPECT_EQ(updated.outcome.counters.copied_bytes, 0);
}

}  // namespace

}  // namespace reclaim
