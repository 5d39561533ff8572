#include "reclaim/transforms/simplify.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(Simplify, FoldsKnownConstructorsClosuresAndBranches) {
  const Trial trial = Try(Closed(), {SimplifyPass()},
                          R"(fn main() { let k = 2 + 3; let add = fn(x: i64) -> i64 { x + k }
    match Cons((k as any) as i64, Nil) { Cons(x, _) => if x * 1 > 4 { println(add(x)) }, Nil => println("never") } })");
  EXPECT_EQ(trial.Count("construct|closure|box|match|branch|apply|never", "main"), 0) << trial.ir;
  EXPECT_EQ(trial.outcome.output, "10\n");
}

TEST(Simplify, KeepsEffectsTrapsAndSeparateCalls) {
  const Trial trial = Try(Closed(), {SimplifyPass()}, R"(fn quiet(x: i64) -> List = Cons(x, Nil)
    fn loud() -> i64 { print("!"); 1 }
    fn pair(a: List, b: List) { print("pair") }
    fn main() { let _ = quiet(9); let _ = loud(); pair(quiet(1), quiet(1)); let _ = 1 / 0 })");
  EXPECT_EQ(trial.Count("call @quiet"), 2);
  EXPECT_EQ(trial.outcome.message, "division by zero");
}

TEST(Simplify, KnowsThatFloatsAreNotNumbers) {
  EXPECT_EQ(
      Try(Closed(), {SimplifyPass()},
          "fn f(x: f64) { println(x == x, x + 0.0, x * 0.0) }; fn main() { f(0.0 / 0.0); f(-0.0) }")
          .outcome.output,
      "falseNaNNaN\ntrue0-0\n");
}

TEST(Simplify, SaysWhenAClosureIsTooWideToSeeThrough) {
  const auto limits = [](int count) {
    return Try(Closed(), {SimplifyPass()},
               absl::StrCat("fn f(", Repeated(count, "n#: i64", ", "),
                            ") -> i64 { let g = fn() -> i64 { ", Repeated(count, "n#", " + "),
                            " }; g() }"))
        .Limits();
  };
  EXPECT_EQ(limits(17), "");
  EXPECT_THAT(limits(18), testing::HasSubstr("more than 16 values"));
}

TEST(Simplify, LooksAgainAtAFunctionWhoseCalleeHasLostItsEffects) {
  const Trial trial = Try(Closed(), {SimplifyPass(), SimplifyPass(), SimplifyPass()}, R"(
    fn quiet(n: i64) -> i64 { if 1 > 2 { print("never") }; n }
    fn caller(n: i64) { let _ = quiet(n) }
    fn main() { caller(1); println(2) })");
  EXPECT_EQ(trial.Count("call @quiet"), 0);
}

}  // namespace

}  // namespace reclaim
