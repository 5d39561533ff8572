#include "reclaim/transforms/hold_searches.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

// `step` is the body of a loop over the elements `x` of a list.
Trial Held(std::string_view step, std::string_view others = "") {
  return Try(Closed() + PromoteSlots() + Straighten() + Buffered().back(), {HoldSearchesPass()},
             absl::StrCat(others, R"(
    fn f(all: List, key: i64) -> i64 {
      var xs = all
      loop { match xs { Nil => { return 0 }, Cons(x, rest) => { )",
                          step, R"(; xs = rest } } }
    }
    fn main() { println(f(Cons(1, Cons(5, Cons(9, Nil))), 4)) })"));
}

TEST(HoldSearches, ASearchBorrowsEachCell) {
  const Trial trial = Held("if x > key { return x }");
  EXPECT_EQ(trial["searches_held"], 1) << trial.ir;
  EXPECT_EQ(trial.outcome.output, "5\n");
  EXPECT_EQ(trial.outcome.counters.retains, 0);
}

TEST(HoldSearches, AWalkToTheEndFreesAsItGoes) { EXPECT_EQ(Held("print(x)")["searches_held"], 0); }

TEST(HoldSearches, ALoopThatBuildsKeepsItsChanceToReuse) {
  EXPECT_EQ(
      Held("if x > key { return x }; use(Cons(x, Nil))", "fn use(xs: List) {}")["searches_held"],
      0);
}

}  // namespace
}  // namespace reclaim
