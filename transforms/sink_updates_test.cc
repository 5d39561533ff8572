#include "reclaim/transforms/sink_updates.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Trial Sunk(std::string_view body) {
  return Try(Closed() + Straighten(), {SinkUpdatesPass()},
             absl::StrCat(R"(
    fn set(a: array<i64>, i: i64) -> array<i64> { var b = a; b[i] = 7; b }
    fn size(a: array<i64>) -> i64 = len(a)
    fn f(a: array<i64>, n: i64) -> i64 { let b = set(a, n); )",
                          body, R"( }
    fn main() { println(f(iota(3), 0), f(iota(3), 1)); println(f(iota(3), 5)) })"));
}

TEST(SinkUpdates, GoesIntoBothArmsPastTheReadInOne) {
  const Trial trial = Sunk("let old = if n > 0 { size(a) } else { 0 }; old + b[n]");
  EXPECT_EQ(trial["updates_sunk"], 1);
  EXPECT_EQ(trial.Count("call @set", "f"), 2);
  EXPECT_EQ(trial.outcome.output, "710\n");
  EXPECT_EQ(trial.outcome.message, "index out of bounds");
  EXPECT_EQ(trial.Count(R"(call @size.*\n.*call @set)", "f"), 1) << trial.ir;
}

TEST(SinkUpdates, StaysAboveItsUsesOutputOtherTrapsAndLoops) {
  for (const char* body :
       {"b[0] + size(a)", "print(n); size(a) + b[0]", "9 / (n - 5) + size(a) + b[0]",
        "a[n + 1] + b[0]", "for i in 0..2 { print(size(a)) }; b[0]",
        "if n > 0 { b[0] } else { 1 }"})
    EXPECT_EQ(Sunk(body)["updates_sunk"], 0) << body;
}

}  // namespace
}  // namespace reclaim
