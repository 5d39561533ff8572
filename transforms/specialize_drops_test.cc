#include "reclaim/transforms/specialize_drops.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(SpecializeDrops, MovesFieldsOutOfAUniqueObjectAndCountsThemForASharedOne) {
  const Trial trial =
      Try(Explicit(), {SpecializeDropsPass()},
          R"(fn upto(n: i64) -> List = if n == 0 { Nil } else { Cons(n, upto(n - 1)) }
    fn last(xs: List, so_far: i64) -> i64 = match xs { Nil => so_far, Cons(x, rest) => last(rest, x) }
    fn main() { let kept = upto(3); println(last(upto(50), 0), last(kept, 0), last(kept, 0)) })");
  EXPECT_EQ(trial.Count("retain|release", "last"), 0);
  EXPECT_EQ(trial.outcome.counters.retains, 3);
}

TEST(SpecializeDrops, TakesFieldsOfFieldsAndCancelsOneRetainPerField) {
  const Trial trial = Try(Explicit(), {SpecializeDropsPass()}, R"(data Two { Two(a: List, b: List) }
    fn f(xs: List) -> Two = match xs { Cons(_, Cons(_, rest)) => Two(rest, rest), _ => Two(xs, Nil) }
    fn make(n: i64) -> List = Cons(n, Cons(n, Cons(n, Nil)))
    fn main() { match f(make(1)).b { Cons(x, _) => println(x), _ => println() } })");
  EXPECT_EQ(trial.Count(R"(take Cons\(1\))", "f"), 2) << trial.ir;
  EXPECT_EQ(trial.Count("retain", "f"), 1);
}

TEST(SpecializeDrops, LeavesAReleaseOfAnUnknownConstructor) {
  EXPECT_EQ(
      Try(Explicit(), {SpecializeDropsPass()}, "fn f(xs: List) { println() }")["drops_specialized"],
      0);
}

TEST(SpecializeDrops, SaysWhenAFieldIsTooDeepToMoveOut) {
  const auto limits = [](int count) {
    return Try(Explicit(), {SpecializeDropsPass()},
               absl::StrCat("data Link { Link(next: Link, n: i64) }\nfn f(link: Link) -> Link { "
                            "let end = link",
                            Repeated(count, ".next", ""), "; print(link.n); end }"))
        .Limits();
  };
  EXPECT_EQ(limits(4), "");
  EXPECT_THAT(limits(5), testing::HasSubstr("4 cells deep"));
}

TEST(SpecializeDrops, AValueMovesOutOfABoxThatDies) {
  const auto moves = [](std::string_view second) {
    return Try(Explicit(), {SpecializeDropsPass()},
               absl::StrCat("fn f(a: any) -> (List, any) = (a as List, ", second,
                            ")\nfn main() { let (xs, b) = f(Cons(1, Nil) as any) }"))
        .Count(R"(unbox\[move\])", "f");
  };
  EXPECT_EQ(moves("1 as any"), 1);
  EXPECT_EQ(moves("a"), 0);
}

}  // namespace

}  // namespace reclaim
