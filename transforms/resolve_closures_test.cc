#include "reclaim/transforms/resolve_closures.h"

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Trial Resolve(std::string_view text) { return Try(Closed(), {ResolveClosuresPass()}, text); }

TEST(ResolveClosures, FollowsClosuresThroughFieldsMemoryAndArrays) {
  const Trial trial = Resolve(R"(
    data Step { Do(run: fn(i64) -> i64) }
    fn main() {
      let (k, text) = (3, "a" ++ "bc")
      let cell = alloc<fn(i64) -> i64>(1)
      *cell = fn(x: i64) -> i64 { x * k }
      let steps = [Do(*cell), Do(fn(x: i64) -> i64 { x + len(text) })]
      println(steps[1].run(steps[0].run(2)))
    })");
  EXPECT_EQ(trial["closures_replaced"], 2);
  EXPECT_EQ(trial["applies_replaced"], 2);
  EXPECT_EQ(trial.Count(R"(apply|fn\()"), 0) << trial.ir;
}

TEST(ResolveClosures, ACallHasArmsOnlyForWhatCanArrive) {
  const Trial trial = Resolve(R"(
    fn one(x: i64) -> i64 = x + 1
    fn two(x: i64) -> i64 = x + 2
    fn first(f: fn(i64) -> i64) -> i64 = f(0)
    fn second(f: fn(i64) -> i64) -> i64 = f(10)
    fn main() { println(first(one), " ", second(two), " ", second(one)) })");
  EXPECT_EQ(trial.Count("call @one", "first"), 1) << trial.ir;
  EXPECT_EQ(trial.Count("call @two", "first"), 0);
  EXPECT_EQ(trial.Count("call @(one|two)", "second"), 2);
}

TEST(ResolveClosures, ManyArmsStandOnceInAFunctionOfTheirOwn) {
  const Trial trial =
      Resolve(absl::StrCat("fn both(f: fn(i64) -> i64) -> i64 = f(f(1))\n",
                           Repeated(5, "fn add#(x: i64) -> i64 = x + #", "\n"), "\nfn main() { ",
                           Repeated(5, "print(both(add#));"), " }"));
  EXPECT_EQ(trial.Count("call @add3"), 1) << trial.ir;
  EXPECT_EQ(trial.Count("apply"), 0);
}

TEST(ResolveClosures, PartialApplicationsTakeTooFewArgumentsAndTooMany) {
  const Trial trial = Resolve(R"(
    fn sum(a: any, b: any, c: any) -> any = a as i64 * 100 + b as i64 * 10 + c as i64
    fn later(a: any) -> any = partial(sum, a)
    fn all(f: any) -> i64 = f(1, 2, 3) as i64
    fn each(f: any) -> i64 = f(4)(5)(6) as i64
    fn main() { println(all(partial(sum)), all(partial(later)), each(partial(sum)), each(partial(later))) })");
  EXPECT_EQ(trial.outcome.output, "123123456456\n");
  EXPECT_EQ(trial.Count("apply|= closure"), 0) << trial.ir;
}

TEST(ResolveClosures, LeavesAWholeTypeIfCSeesOneOfIt) {
  const Trial trial = Resolve(R"(
    export fn give(k: i64) -> fn() -> i64 = fn() -> i64 { k }
    fn run(f: fn() -> i64, g: fn() -> bool) { println(f(), g()) }
    fn main() { run(fn() -> i64 { 1 }, fn() -> bool { true }) })");
  EXPECT_EQ(trial["closures_replaced"], 1);
  EXPECT_EQ(trial.Count("apply", "run"), 1) << trial.ir;
}

TEST(ResolveClosures, FollowsASchemeUnlessCAppliesTheClosure) {
  const auto replaced = [](std::string_view scheme) {
    return Resolve(absl::StrCat("extern pure fn hold(x: owned any) -> any ", scheme, R"(
      extern pure fn held(x: owned any) -> any scheme "<a> -> a"
      fn same(x: any) -> any = x
      export fn f() -> i64 = held(hold(partial(same)))(1) as i64)"))["applies_replaced"];
  };
  EXPECT_EQ(replaced(R"(scheme "a -> <a>")"), 1);
  EXPECT_EQ(replaced(R"(scheme "(_ -> a) -> <a>")"), 0);
  EXPECT_EQ(replaced(""), 0);
}

TEST(ResolveClosures, APlaceholderThatIsAppliedGivesAnother) {
  const auto arms = [](std::string_view other) {
    return Resolve(absl::StrCat(R"(target placeholders
      fn second(a: any, b: any) -> any = b
      export fn f(c: bool) -> i64 {
        let zero: u32 = 0
        var g = partial(second)
        if c { g = )",
                                other, R"( }
        g(1)(2) as i64
      })"))
        .Count("`no closure[^`]*`: \\^");
  };
  EXPECT_EQ(arms("zero"), 2);
  EXPECT_EQ(arms("partial(second)"), 0);
}

TEST(ResolveClosures, LeavesASetTooLargeForFixedTagsAndWhatItGives) {
  const auto resolve = [](int count) {
    return Resolve(absl::StrCat(
        "target fixed_layouts\n", Repeated(count, "fn g#(a: any, b: any) -> any = b", "\n"),
        "\nfn last(b: any) -> any = b\nfn use(f: any, c: bool) -> any = (if c { f(1) } else { "
        "partial(last) })(2)",
        "\nexport fn f(c: bool) { ", Repeated(count, "use(partial(g#), c);"), " }"));
  };
  EXPECT_EQ(resolve(239)["applies_replaced"], 2);
  const Trial large = resolve(241);
  EXPECT_EQ(large["closures_replaced"], 0);
  EXPECT_THAT(large.Limits(), testing::HasSubstr("more than 240"));
}

TEST(ResolveClosures, SaysWhenAClosureCapturesTooMuch) {
  const auto limits = [](int count) {
    return Resolve(absl::StrCat("fn run(f: fn() -> i64) -> i64 = f()\nfn main() { ",
                                Repeated(count, "let v# = #;"), " println(run(fn() -> i64 { ",
                                Repeated(count, "v#", " + "), " })) }"))
        .Limits();
  };
  EXPECT_EQ(limits(64), "");
  EXPECT_THAT(limits(65), testing::HasSubstr("more than 64 values"));
}

}  // namespace
}  // namespace reclaim
