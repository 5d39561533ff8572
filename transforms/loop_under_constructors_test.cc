#include "reclaim/transforms/loop_under_constructors.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

constexpr std::string_view kShow =
    "fn show(xs: List) { match xs { Nil => println(), Cons(x, rest) => { print(x); show(rest) } } "
    "}\n";

Trial Looped(std::string_view text) {
  return Try(Closed() + Straighten(), {LoopUnderConstructorsPass()}, absl::StrCat(kShow, text));
}

TEST(LoopUnderConstructors, HandlesNestedCellsAndPlainTailCalls) {
  const Trial trial = Looped(
      R"(fn f(n: i64) -> List = if n == 0 { Nil } else if n == 2 { f(n - 1) } else { Cons(n, Cons(0, f(n - 1))) }
    fn main() { show(f(3)); show(f(0)) })");
  EXPECT_EQ(trial.Count("call @f", "f"), 0);
  EXPECT_EQ(trial.outcome.output, "3010\n\n");
}

TEST(LoopUnderConstructors, TakesOnlyTheLastOfSeveralCallsAndLeavesTrees) {
  const Trial trial = Looped(R"(data Tree { Tip, Fork(Tree, Tree) }
    fn f(n: i64) -> List { print(n); if n == 0 { return Nil }; show(f(0)); Cons(n, f(n - 1)) }
    fn tree(n: i64) -> Tree = if n == 0 { Tip } else { Fork(tree(n - 1), tree(0)) }
    fn main() { show(f(2)) })");
  EXPECT_EQ(trial.Count("call @f", "f"), 1);
  EXPECT_EQ(trial.Count("call @tree", "tree"), 2);
}

TEST(LoopUnderConstructors, LeavesACallThatAnEffectOrAUseFollows) {
  EXPECT_EQ(Looped(R"(fn head(xs: List) -> i64 = match xs { Nil => 0, Cons(x, _) => x }
    fn loud(n: i64) -> List { if n == 0 { return Nil }; let rest = loud(n - 1); print(n); Cons(n, rest) }
    fn risky(n: i64) -> List { if n == 0 { return Nil }; let rest = risky(n - 1); Cons(9 / n, rest) }
    fn uses(n: i64) -> List { if n == 0 { return Nil }; let rest = uses(n - 1); Cons(head(rest), rest) })")
                ["calls_looped"],
            0);
}

TEST(LoopUnderConstructors, APathThatTrapsAbandonsTheHole) {
  EXPECT_EQ(
      Looped(
          R"(fn f(n: i64) -> List = if n == 0 { print("end"); trap("no") } else { Cons(n, f(n - 1)) }; fn main() { show(f(2)) })")
          .outcome.message,
      "no");
}

TEST(LoopUnderConstructors, PassesTheHoleRoundAGroup) {
  const Trial trial =
      Looped(R"(fn a(n: i64) -> List = if n <= 0 { Nil } else { Cons(n, b(n - 1, 7)) }
    fn b(n: i64, x: i64) -> List = if n == 2 { a(n - 1) } else { Cons(x, a(n - 1)) }
    fn main() { show(a(5)); show(b(1, 8)) })");
  EXPECT_EQ(trial.Count("call @", "a") + trial.Count("call @", "b"), 0);
  EXPECT_EQ(trial.outcome.output, "57317\n8\n");
}

TEST(LoopUnderConstructors, SaysWhenAGroupIsTooLarge) {
  std::string text;
  for (int i = 0; i < 40; ++i)
    absl::StrAppend(&text, "fn f", i, "(n: i64) -> List = if n == 0 { Nil } else { Cons(n, f",
                    (i + 1) % 40, "(n - 1)) }\n");
  const Trial trial = Looped(text);
  EXPECT_EQ(trial["calls_looped"], 0);
  EXPECT_NE(trial.Limits().find("these 40 functions"), std::string::npos);
}

TEST(LoopUnderConstructors, TakesTheLastCallOfATreeThatIsRebuilt) {
  const Trial trial = Looped(R"(data Tree { Tip(i64), Fork(Tree, Tree) }
    fn bump(t: Tree) -> Tree = match t { Tip(n) => Tip(n + 1), Fork(l, r) => Fork(bump(l), bump(r)) }
    fn digits(t: Tree) { match t { Tip(n) => print(n), Fork(l, r) => { digits(l); digits(r) } } }
    fn main() { digits(bump(Fork(Fork(Tip(1), Tip(2)), Fork(Tip(3), Tip(4))))) })");
  EXPECT_EQ(trial.Count("call @bump", "bump"), 1);
  EXPECT_EQ(trial.outcome.output, "2345");
}

TEST(LoopUnderConstructors, KeepsTheTestForAnExceptionBeforeTheCallInAnyOrderOfBlocks) {
  const Trial trial = Try(Closed(), {LoopUnderConstructorsPass()}, R"(
    fn risky(n: i64) -> i64 = raise(n)
    fn f(n: i64) -> List {
    ^entry:
      jump ^first
    ^recurse:
      %rest: List = call @f %n
      %again: bool = raising
      branch %again, ^unwind, ^build
    ^first:
      %x: i64 = call @risky %n
      %failed: bool = raising
      branch %failed, ^unwind, ^recurse
    ^build:
      %all: List = construct Cons %x, %rest
      return %all
    ^unwind:
      %nothing: List = undef
      return %nothing
    }
    fn main() { println(try { let _ = f(4); 0 } catch e { e as i64 }) })");
  EXPECT_EQ(trial["calls_looped"], 1);
  EXPECT_EQ(trial.outcome.output, "4\n");
}

}  // namespace

}  // namespace reclaim
