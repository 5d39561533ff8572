#include "reclaim/transforms/loosen_calls.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Trial Loosened(std::string_view text) {
  return Try(Closed() + PromoteSlots() + Straighten(), {LoosenCallsPass()},
             absl::StrCat(R"(
    data Pair { Pair(a: array<i64>, b: array<i64>) }
    data Outcome { Missed, Stored(array<i64>) }
    fn set(a: array<i64>, i: i64) -> array<i64> { var b = a; b[i] = 7; b }
    )",
                          text));
}

TEST(LoosenCalls, ACalleeThatReadsOtherFieldsGetsThose) {
  const Trial trial = Loosened(R"(fn with(p: Pair, a: array<i64>) -> Pair = Pair(a, p.b)
    fn f(p: Pair) -> Pair = with(p, set(p.a, 1))
    fn main() { let p = f(Pair(iota(3), iota(3))); println(p.a[1], p.b[1]) })");
  EXPECT_EQ(trial["records_passed_as_fields"], 1);
  EXPECT_EQ(trial.Count("field Pair.1", "f"), 1);
  EXPECT_EQ(trial.outcome.output, "71\n");
}

TEST(LoosenCalls, ACalleeThatNeedsTheRecordOrTheOldFieldKeepsIt) {
  for (const char* body : {"Pair(a, p.a)", "if len(a) > 5 { p } else { Pair(a, p.b) }"}) {
    EXPECT_EQ(Loosened(absl::StrCat(
                  "fn with(p: Pair, a: array<i64>) -> Pair = ", body,
                  "\nfn f(p: Pair) -> Pair = with(p, set(p.a, 1))"))["records_passed_as_fields"],
              0)
        << body;
  }
}

Trial Attempted(std::string_view attempt) {
  return Loosened(absl::StrCat("fn attempt(a: array<i64>, i: i64) -> Outcome { ", attempt, R"( }
    fn main() { var a = iota(3)
      for i in 0..5 { a = match attempt(a, i * 2) { Stored(next) => next, Missed => a } }
      println(a[0], a[1], a[2]) })"));
}

TEST(LoosenCalls, AnArgumentComesBackWhereItWasNotUpdated) {
  const Trial trial = Attempted("if i >= len(a) { return Missed }; Stored(set(a, i))");
  EXPECT_EQ(trial["arguments_handed_back"], 1);
  EXPECT_EQ(trial.outcome.output, "717\n");
  EXPECT_EQ(trial.outcome.counters.copied_bytes, 0) << trial.ir;
}

TEST(LoosenCalls, NothingComesBackIfFailureMayFollowTheUpdate) {
  const Trial trial = Attempted(
      "if i > 4 { return Missed }; let b = set(a, i % 3); if i == 2 { return Missed }; Stored(b)");
  EXPECT_EQ(trial["arguments_handed_back"], 0);
  EXPECT_EQ(trial.outcome.output, "772\n");
}

}  // namespace
}  // namespace reclaim
