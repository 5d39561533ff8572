#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

constexpr std::string_view kTypes = "data Shape { Dot, Line(i64), Box(i64, i64), Name(str) }\n";

std::string Output(std::string_view text) {
  return Try({}, Closed(), absl::StrCat(kTypes, text)).outcome.output;
}

// Of a function with these parameters and this body.
std::string Missing(std::string_view params, std::string_view body) {
  std::vector<Diagnostic> warnings;
  const std::string text = absl::StrCat("rir 1 data List { Nil, Cons(i64, List) } data Never {} ",
                                        kTypes, "fn f(", params, ") -> i64 = ", body);
  EXPECT_EQ(ParseWith({&warnings}, text, "t").status().message(), "");
  return warnings.empty() ? "" : warnings[0].message.substr(warnings[0].message.find("for ") + 4);
}

TEST(Patterns, StringsMatchByTheirBytes) {
  EXPECT_EQ(Output(R"(
    fn f(s: Shape) -> i64 = match s { Name("ab") => 1, Name("") => 2, Name("a" | "\x62") => 3, _ => 4 }
    fn main() { println(f(Name("a" ++ "b")), f(Name("")), f(Name("b")), f(Name("abc")), f(Dot)) })"),
            "12344\n");
}

TEST(Patterns, AlternativesBindTheirNamesInAnyOrder) {
  EXPECT_EQ(Output(R"(
    fn f(a: Shape, b: Shape) -> i64 = match (a, b) {
      (Line(x), Box(_, y)) | (Box(y, _), Line(x)) => 10 * x + y,
      (Dot | Name(_), Line(x) | Box(x, 0)) => x,
      _ => 0,
    }
    fn main() {
      println(f(Line(1), Box(9, 2)), " ", f(Box(4, 9), Line(3)), " ", f(Name("n"), Box(5, 0)), " ", f(Dot, Box(5, 1)))
    })"),
            "12 34 5 0\n");
}

TEST(Patterns, AGuardIsTriedOnceForTheFirstAlternativeThatFits) {
  EXPECT_EQ(Output(R"(
    fn large(x: i64) -> bool { print("?"); x > 5 }
    fn f(s: Shape) -> i64 = match s { Box(x, _) | Box(_, x) | Line(x) if large(x) => x, _ => 0 }
    fn main() { print(f(Box(1, 9))); print(f(Line(7))); print(f(Dot)) })"),
            "?0?70");
}

TEST(Patterns, AlternativesInEachFieldDoNotMultiply) {
  const Trial trial =
      Try({}, Closed(),
          absl::StrCat("data Wide { Wide(", Repeated(40, "i64", ", "),
                       ") }\nfn main() { println(match Wide(", Repeated(40, "# % 2", ", "),
                       ") { Wide(", Repeated(40, "0 | 1", ", "), ") => 1, _ => 0 }) }"));
  EXPECT_EQ(trial.outcome.output, "1\n");
  EXPECT_EQ(trial.Count("switch"), 40);
}

TEST(Patterns, AlternativesMustBindAlike) {
  const auto refusal = [](std::string_view pattern) {
    return Refusal(absl::StrCat(kTypes, "fn f(s: Shape) -> i64 = match s { ", pattern, " => 1 }"));
  };
  EXPECT_THAT(refusal("Line(x) | Dot"), HasSubstr("each alternative must bind `x`"));
  EXPECT_THAT(refusal("Line(y) | Box(x, y)"), HasSubstr("each alternative must bind `x`"));
  EXPECT_THAT(refusal("Line(x) | Name(x)"), HasSubstr("must bind `x`, with one type"));
  EXPECT_THAT(refusal("Line(\"a\")"), HasSubstr("is not a valid i64"));
}

TEST(Patterns, AMatchWithoutArmsTraps) {
  EXPECT_EQ(Output("fn main() { print(1); let n: i64 = match Dot {}; print(n) }"), "1");
}

TEST(Patterns, AMissingCaseIsNamed) {
  EXPECT_EQ(Missing("l: List", "match l { Nil => 0, Cons(_, Nil) => 1 }"), "`Cons(_, Cons(_, _))`");
  EXPECT_EQ(Missing("s: Shape", "match s { Dot | Line(_) => 0, Name(_) => 1 }"), "`Box(_, _)`");
  EXPECT_EQ(Missing("a: bool, l: List", "match (a, l) { (true, _) => 0, (_, Nil) => 1 }"),
            "`(false, Cons(_, _))`");
  EXPECT_EQ(Missing("l: List", "match l { Nil => 0, Cons(x, _) if x > 0 => 1 }"), "`Cons(_, _)`");
  EXPECT_EQ(Missing("s: str", "match s { \"a\" => 0 }"), "`_`");
  EXPECT_EQ(Missing("l: List", "match l {}"), "`_`");
}

TEST(Patterns, NoCaseIsMissingThoughARowMayFailLate) {
  EXPECT_EQ(Missing("a: List, b: List",
                    "match (a, b) { (Nil, _) => 0, (_, Nil) => 1, (Cons(_, _), Cons(_, _)) => 2 }"),
            "");
  EXPECT_EQ(Missing("l: any", "match l { Nil | Cons(0, _) => 0, Cons(x, _) => x }"), "");
  EXPECT_EQ(Missing("n: Never", "match n {}"), "");
}

}  // namespace
}  // namespace reclaim
