#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

std::string Program(std::string_view printed) {
  return absl::StrCat(R"(fn minus(x: i64, y: i64) -> i64 = x - y
    fn sum(a: array<i64>) -> i64 = 0 - reduce(minus, 0, a)
    fn rows(a: array<i64>, b: array<i64>) -> array<i64> = map(minus, a, b)
    fn main() { let a = [3, 1, 4, 1, 5]; let m = [[1, 2, 3], [4, 5, 6]]; let s = ["x", "", "yz"]
      print()",
                      printed, ") }");
}

// The output, or else the trap.
std::string Shown(std::string_view printed) {
  const Outcome outcome = Try({}, Closed(), Program(printed)).outcome;
  return outcome.output + outcome.message;
}

TEST(Bulk, EachOperationAtSeveralTypesAndRanks) {
  const std::pair<const char*, const char*> cases[] = {
      {"m, iota(0), s", "[[1, 2, 3], [4, 5, 6]][][x, , yz]"},
      {"reduce(minus, 20, a), reduce(minus, 7, a[..0])", "67"},
      {"reduce(rows, [0, 0, 0], m)", "[-5, -7, -9]"},
      {"reduce(fn(n: u8, t: str) -> u8 { n + len(t) as u8 }, 254, s)", "1"},
      {"scan(minus, 0, a), scan(rows, [0, 0, 0], m)",
       "[-3, -4, -8, -9, -14][[-1, -2, -3], [-5, -7, -9]]"},
      {"scan(fn(all: str, t: str) -> str { all ++ t }, \"-\", s)", "[-x, -x, -xyz]"},
      {"filter(fn(x: i64) -> bool { x > 1 }, a), filter(fn(t: str) -> bool { false }, s)",
       "[3, 4, 5][]"},
      {"filter(fn(r: array<i64>) -> bool { r[0] > 1 }, m)", "[[4, 5, 6]]"},
      {"scatter(a, [4, 0, 4], [7, 8, 9]), a", "[8, 1, 4, 1, 9][3, 1, 4, 1, 5]"},
      {"scatter(m, [0 as u8], m[1..])", "[[4, 5, 6], [4, 5, 6]]"},
      {"map(minus, m, reverse(m)), map(sum, m)", "[[-3, -3, -3], [3, 3, 3]][6, 15]"},
      {"map(fn(r: array<i64>, t: str) -> array<i64> { r[len(t)..][..1] }, m, s[..2])",
       "[[2], [4]]"},
      {"dim(map(rows, m[..0], m[..0]), 1)", "0"},
      {"reshape(transpose(m), 6), reshape(m, 3, 1, 2)[2], reshape(iota(0), 0, 5)",
       "[1, 4, 2, 5, 3, 6][[5, 6]][]"},
      {"a[0..5..2], a[1.. ..3], a[.. ..9], a[2..2..1], a[2..2..3], m[.., 0..3..2]",
       "[3, 4, 5][1, 5][3][][][[1, 3], [4, 6]]"},
      {"[abs(-3), abs(4)], abs(-128 as i8), bitcast<i64>(abs(-0.0)), cos(0.0 as f32)",
       "[3, 4]-12801"},
      {"[floor(-1.5), pow(2.0, 10.0), exp(0.0), log(1.0), sin(0.0)]", "[-2, 1024, 1, 0, 0]"}};
  for (const auto& [printed, shown] : cases) EXPECT_EQ(Shown(printed), shown) << printed;
}

TEST(Bulk, BadShapesTrap) {
  for (const char* printed : {"map(minus, a, a[1..])", "scatter(a, [0], a)", "reshape(m, 4, 2)",
                              "reshape(iota(0), 4294967296, 4294967296)",
                              "map(fn(r: array<i64>) -> array<i64> { iota(r[0]) }, m)"})
    EXPECT_EQ(Shown(printed), "the shapes differ") << printed;
  EXPECT_EQ(Shown("scatter(a, [5], [0])"), "index out of bounds");
  EXPECT_EQ(Shown("a[0..5..0]"), "the step of a slice is not positive");
}

TEST(Bulk, BadArgumentsSayWhatIsTaken) {
  for (const char* printed : {"map()", "map(minus, a)", "map(minus, a, m)", "map(sum, 1)",
                              "reduce(minus, 0)", "scan(sum, 0, a)", "filter(sum, m)",
                              "scatter(a, s, a)", "scatter(a, a, s)", "reshape(a)", "reverse(1)"})
    EXPECT_THAT(Refusal(Program(printed)), HasSubstr("` takes ")) << printed;
}

}  // namespace
}  // namespace reclaim
