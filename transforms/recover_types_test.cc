#include "reclaim/transforms/recover_types.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

constexpr std::string_view kLibrary = R"(data Seq { End, More(any, Seq) }
  fn reverse(xs: Seq, done: Seq) -> Seq = match xs { End => done, More(x, rest) => reverse(rest, More(x, done)) }
  fn total(xs: Seq) -> f64 = match xs { End => 0.0, More(x, rest) => (x as f64) + total(rest) }
  fn spell(xs: Seq) { match xs { End => {}, More(x, rest) => { print(x as str); spell(rest) } } }
  )";

Trial Recovered(std::string_view text) {
  return Try(Closed() + Straighten(), {RecoverTypesPass()}, absl::StrCat(kLibrary, text));
}

TEST(RecoverTypes, StoresAFloatInTheCell) {
  const Trial trial =
      Recovered("fn main() { println(total(reverse(More(1.5, More(2.0, End)), End))) }");
  EXPECT_EQ(trial.Count(R"(`More<f64>`\(f64, `Seq<f64>`\))"), 1) << trial.ir;
  EXPECT_EQ(trial.Count("construct More"), 0);
  EXPECT_EQ(trial["versions_made"], 0);
  EXPECT_THAT(trial.outcome.output, testing::StartsWith("3.5"));
}

TEST(RecoverTypes, MakesAVersionForEachLayoutThoughOneConstantEndsAllLists) {
  const Trial trial = Recovered(R"(fn main() { let end = End
    spell(reverse(More("a", More("b", end)), end)); spell(reverse(More("c", end), end))
    println(total(reverse(More(1.5, end), end))) })");
  EXPECT_EQ(trial["layouts_made"], 1);
  EXPECT_EQ(trial["versions_made"], 1);
  EXPECT_THAT(trial.outcome.output, testing::StartsWith("bac1.5"));
}

TEST(RecoverTypes, FollowsAValueThroughAClosureAndAnOuterList) {
  const Trial trial = Recovered(R"(
    fn each(xs: Seq, f: fn(any)) { match xs { End => {}, More(x, rest) => { f(x); each(rest, f) } } }
    fn main() { each(More(More(0.5, End), End), fn(row: any) { println(total(row as Seq)) }) })");
  EXPECT_EQ(trial["layouts_made"], 1);
  EXPECT_THAT(trial.outcome.output, testing::StartsWith("0.5"));
}

TEST(RecoverTypes, LeavesAFieldThatHoldsTwoKinds) {
  for (const char* other : {"\"a\"", "7"})
    EXPECT_EQ(Recovered(absl::Substitute(
                            "fn main() { let _ = reverse(More($0, More(1.5, End)), End) }", other))
                  .Count("construct `More<"),
              0);
}

TEST(RecoverTypes, LeavesWhatCOrADeclaredTypeKnows) {
  for (const char* text :
       {"export fn make() -> Seq = More(1.5, End)",
        "extern fn look(xs: borrowed Seq)\nexport fn f() { look(More(1.5, End)) }",
        "data Box { Box(xs: Seq) }\nfn main() { println(total(Box(More(1.5, End)).xs)) }",
        "fn main() { let f = fn(xs: Seq) -> f64 { total(xs) }; println(f(More(1.5, End))) }",
        "global xs: Seq = More(1.5, End)\nfn main() { println(total(xs)) }"})
    EXPECT_EQ(Recovered(text).Count("construct `More<"), 0) << text;
}

TEST(RecoverTypes, LeavesAModuleWithAPromise) {
  EXPECT_EQ(
      Recovered(
          R"(no_alloc fn first(xs: Seq, x: any) -> any = match xs { End => x, More(y, _) => y }
    fn main() { println(first(More(1.5, End), 0.0) as f64) })")["layouts_made"],
      0);
}

Trial WithArrays(std::string_view target, std::string_view code) {
  return Try(Closed() + Straighten(), {RecoverTypesPass()},
             absl::StrCat(target, R"(
    extern no_copy pure fn empty() -> unique any scheme "-> [A]"
    extern pure fn add(a: updated any, x: owned any) -> any scheme "[A], A -> [A]"
    extern pure fn last(a: borrowed any) -> any scheme "[A] -> A"
    extern fn show(a: borrowed any)
    export fn f() -> f64 { )",
                          code, " }"));
}

TEST(RecoverTypes, CallsTheDenseVersionsOfAnArrayThatOnlySchemesSee) {
  const Trial trial =
      WithArrays("", "let none = empty(); show(add(none, 2.5)); last(add(none, 1.5)) as f64");
  EXPECT_EQ(trial["dense_calls"], 3);
  EXPECT_EQ(trial.Count(R"(%x: f64\) -> any = "add_f64")"), 1) << trial.ir;
  EXPECT_EQ(trial.Count(R"(-> f64 = "last_f64")"), 1);
  EXPECT_EQ(WithArrays("", "let a = add(empty(), 1.5); show(a); last(a) as f64")["dense_calls"], 0);
}

TEST(RecoverTypes, APlaceholderSpoilsAnArrayUnlessTheTargetHasThem) {
  constexpr std::string_view kCode = "let zero: u32 = 0; last(add(add(empty(), zero), 1.5)) as f64";
  EXPECT_EQ(WithArrays("", kCode)["dense_calls"], 0);
  EXPECT_EQ(WithArrays("target placeholders", kCode)["dense_calls"], 4);
}

TEST(RecoverTypes, CallersMustAgreeWhereVersionsWouldMultiply) {
  // Each function passes one more list on, of floats and of strings in turn.
  constexpr int kLevels = 12;
  std::string text = absl::StrCat("fn f", kLevels, "(", Repeated(kLevels, "x#: Seq", ","), ") { ",
                                  Repeated(kLevels, "let _ = reverse(x#, End)", ";"), " }\n");
  for (int level = 0; level < kLevels; ++level) {
    absl::SubstituteAndAppend(
        &text,
        "fn f$0($1) { if $0 == 0 { f$2($3 More(1.5, End)) } else { f$2($3 More(\"a\", End)) } }\n",
        level, Repeated(level, "x#: Seq", ","), level + 1, Repeated(level, "x#,"));
  }
  const Trial trial = Recovered(text + "fn main() { f0() }");
  EXPECT_THAT(trial.Limits(), testing::HasSubstr("a version of each function for each layout"));
  EXPECT_EQ(trial["versions_made"], 0);
}

TEST(RecoverTypes, AWideInterfaceIsSharedByItsCallers) {
  const Trial trial = Recovered(absl::StrCat("fn wide(", Repeated(301, "x#: any", ","),
                                             ") {}\nfn main() { println(total(More(1.5, End))) }"));
  EXPECT_THAT(trial.Limits(), testing::HasSubstr("`wide` reaches more than 300 kinds of value"));
  EXPECT_EQ(trial["layouts_made"], 1);
}

TEST(RecoverTypes, LeavesWhatMeetsCThroughAGlobalOrAClosure) {
  const auto layouts = [](std::string_view made) {
    return Try(Closed() + Straighten(), {RecoverTypesPass()},
               absl::StrCat(R"(
      data Cell { Cell(any) }
      extern fn of_c() -> any
      extern fn through_c(x: owned any) -> any
      global given: any from @of_c
      fn first() -> any = )",
                            made, R"(
      fn second() -> any = )",
                            made, R"(
      fn read(x: any) -> f64 = match x { Cell(v) => v as f64 }
      export fn f(c: bool) -> f64 = read(if c { first() } else { Cell(1.5) }) + read(second()))"))
        ["layouts_made"];
  };
  EXPECT_EQ(layouts("Cell(2.5)"), 1);
  EXPECT_EQ(layouts("given"), 0);
  EXPECT_EQ(layouts("partial(through_c)(1)"), 0);
}

}  // namespace
}  // namespace reclaim
