#include "reclaim/transforms/fuse_arrays.h"

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

// `body` may use `a` and `b`, which have 6 and 4 elements, the 3 x 4 matrix `m`, and `total`.
Trial Fused(std::string_view body) {
  return Try(Closed() + PromoteSlots() + Straighten(), {FuseArraysPass()},
             absl::StrCat(R"(
    fn last(t: array<i64>) -> i64 = t[len(t) - 1]
    fn corners(t: array<i64, 2>) -> i64 = t[0, 2] * 100 + t[2, 0]
    fn f(a: array<i64>, b: array<i64>, m: array<i64, 2>) -> i64 { var total = 0
      )",
                          body, R"(
      total }
    fn main() { println(f(iota(6), [3, 1, 4, 1], reshape([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12], 3, 4))) })"));
}

// A loop that makes `name`, with `element` at each `i`.
std::string Made(std::string_view name, std::string_view size, std::string_view element) {
  return absl::StrCat("var ", name, " = fill(", size, ", 0); for i in 0..", size, " { ", name,
                      "[i] = ", element, " }\n");
}
constexpr char kCostly[] = "(i * i + 7) / 3 * (i + 5) % 11 / 2";

int Temporaries(const Trial& trial) { return trial.Count("= blank", "f"); }

std::string Why(const Trial& trial) {
  std::string reasons;
  for (const Remark& remark : trial.remarks) {
    if (remark.topic == Remark::Topic::kNotFused)
      absl::StrAppend(&reasons, remark.notes[0].message, "\n");
  }
  return reasons;
}

TEST(FuseArrays, AChainOfLoopsNeedsNoArray) {
  const Trial trial = Fused(Made("t", "6", kCostly) + Made("u", "6", "t[i] * t[i] + a[i]") +
                            "for i in 0..6 { total = total + u[i] }");
  EXPECT_EQ(trial["fills_dropped"], 2);
  EXPECT_EQ(Temporaries(trial), 0) << trial.ir;
  EXPECT_EQ(trial.Count("= rem", "f"), 1);
}

TEST(FuseArrays, ReadsThroughViews) {
  const Trial trial = Fused(R"(let t = transpose(reverse(m))[1..]
    for i in 0..len(t) { let row = t[i][1..]; for j in 0..len(row) { total = total * 3 + row[j] } })");
  EXPECT_EQ(Temporaries(trial), 0) << trial.ir;
}

TEST(FuseArrays, ACheapElementIsComputedAgainForAStencilOrAGather) {
  EXPECT_EQ(
      Temporaries(Fused(Made("t", "6", "a[i] + 1") +
                        "for i in 1..5 { total = total + t[i - 1] * t[i + 1] + t[b[i - 1]] }")),
      0);
}

TEST(FuseArrays, ACostlyOneIsNot) {
  for (const char* reader : {"for i in 1..6 { total = total + t[i - 1] * t[i] }",
                             "for i in 0..4 { total = total + t[b[i]] }",
                             "for i in 0..3 { for j in 0..3 { total = total + t[i + j] } }",
                             "for k in 0..3 { for i in 0..6 { total = total * k + t[i] } }"}) {
    const Trial trial = Fused(Made("t", "6", kCostly) + reader);
    EXPECT_EQ(Temporaries(trial), 1) << reader;
    EXPECT_THAT(Why(trial), HasSubstr("computed again"));
  }
}

TEST(FuseArrays, TheProducerStillTrapsFirstAlsoForWhatIsNeverRead) {
  for (const char* element : {"b[i]", "a[b[i % 4] + 2]", "if i > 1 { b[i] } else { 0 }"}) {
    const Trial trial = Fused(Made("t", "6", element) + R"(print("late"); total = t[0])");
    EXPECT_EQ(Temporaries(trial), 0) << element << trial.ir;
    EXPECT_EQ(trial.outcome.output, "");
    EXPECT_EQ(trial.outcome.message, "index out of bounds");
  }
}

TEST(FuseArrays, AReadOrAViewOutOfRangeStillTraps) {
  for (const char* read : {"t[6]", "t[-1]", "len(t[2..7])", "len(t[3..2])", "t[2..4][2]"}) {
    const Trial trial = Fused(absl::StrCat("let t = iota(6); total = ", read));
    EXPECT_EQ(Temporaries(trial), 0) << read;
    EXPECT_EQ(trial.outcome.message, "index out of bounds") << read;
  }
}

TEST(FuseArrays, AScanRunsInTheLoopThatReadsItInOrder) {
  const std::string scan = "var s = 0\n" + Made("t", "6", "{ s = s * 2 + a[i]; s }");
  EXPECT_EQ(Temporaries(Fused(scan + "for i in 0..5 { total = total * 3 + t[i] }")), 0);
  for (const char* reader :
       {"for i in 1..6 { total = total + t[i] }", "for i in 0..6 { total = total + t[5 - i] }",
        "for i in 0..6 { if i > 2 { total = total + t[i] } }",
        "total = s; for i in 0..6 { total = total + t[i] }"})
    EXPECT_EQ(Temporaries(Fused(scan + reader)), 1) << reader;
}

TEST(FuseArrays, NoArrayIsKeptAliveAcrossItsUpdate) {
  const Trial trial = Fused("var r = a\n" + Made("t", "6", "r[5 - i]") +
                            "for i in 0..6 { r[i] = t[i] }; total = r[0]");
  EXPECT_EQ(Temporaries(trial), 1);
  EXPECT_THAT(Why(trial), HasSubstr("would then copy"));
}

TEST(FuseArrays, LeavesEffectsAndWholeArrays) {
  EXPECT_THAT(Why(Fused("var t = fill(3, 0); for i in 0..3 { print(i); t[i] = i }; total = t[0]")),
              HasSubstr("needed whole"));
  EXPECT_THAT(Why(Fused("total = last(iota(4)[1..])")), HasSubstr("needed whole"));
  EXPECT_THAT(Why(Fused("let t = tabulate(3, fn(i: i64) -> i64 { print(i); i }); total = t[0]")),
              HasSubstr("has an effect"));
}

TEST(FuseArrays, AFillThatShowsThroughStays) {
  for (const char* loop :
       {"for i in 0..5 { t[i] = i }", "for i in 0..6 { if i > 1 { t[i] = i } }",
        "for i in 0..6 { if i > 3 { break }; t[i] = i }", "for i in 0..6 { t[i] = t[i] + 1 }"})
    EXPECT_EQ(
        Fused(absl::StrCat("var t = fill(6, 9); ", loop, "; total = t[5] + t[0]"))["fills_dropped"],
        0)
        << loop;
}

TEST(FuseArrays, AMatrixFromColumnsThatIsOnlyUsedTransposedIsMadeThatWay) {
  const auto turned = [](std::string_view source) {
    return Fused(
        absl::StrCat("total = corners(transpose(reverse(", source, ")))"))["arrays_turned"];
  };
  EXPECT_EQ(turned("transpose(m)"), 1);
  EXPECT_EQ(turned("m"), 0);
}

TEST(FuseArrays, ForThreadsOnlyCheapElementsJoinASum) {
  const auto temporaries = [](std::string_view element) {
    return Temporaries(Try(Closed() + PromoteSlots() + Straighten(),
                           {FuseArraysPass({.for_threads = true})},
                           absl::StrCat("fn f() -> i64 { var total = 0\n", Made("t", "6", element),
                                        "for i in 0..6 { total = total + t[i] }; total }")));
  };
  EXPECT_EQ(temporaries("i * i"), 0);
  EXPECT_EQ(temporaries("exp(i as f64) as i64"), 1);
}

}  // namespace
}  // namespace reclaim
