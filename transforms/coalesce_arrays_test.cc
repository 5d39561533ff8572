#include "reclaim/transforms/coalesce_arrays.h"

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/bufferize.h"
#include "reclaim/transforms/hoist_allocations.h"
#include "reclaim/transforms/inline_calls.h"
#include "reclaim/transforms/remove_bounds_checks.h"
#include "reclaim/transforms/simplify.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

Trial Coalesced(std::string_view body, std::string_view arguments = "1, 3") {
  return Try(Closed() + SimplifyPass() + InlineCallsPass() + SimplifyPass() +
                 RemoveBoundsChecksPass() + SimplifyPass() + BufferizePass() +
                 HoistAllocationsPass(),
             {CoalesceArraysPass()},
             absl::StrCat(R"(
    noinline fn doubled(a: array<i64>) -> array<i64> = map(fn(x: i64) -> i64 { x * 2 }, a)
    noinline fn f(i: i64, n: i64, given: array<i64, 2>) -> array<i64, 2> { var m = given)",
                          "\n", body, R"(
      m }
    fn main() { let m = f()",
                          arguments, R"(, tabulate(3, 3, fn(i: i64, j: i64) -> i64 { i * 3 + j }))
      for i in 0..3 { println(m[i, 0], m[i, 1], m[i, 2]) } })"));
}

TEST(CoalesceArrays, BuildsInPlaceThroughChainsBranchesAndTransposes) {
  for (const char* body :
       {"m[i] = copy(iota(1) ++ iota(n - 1))", "m[i] = if n > 2 { iota(n) } else { fill(n, 7) }",
        "m[..2] = transpose(tabulate(n, 2, fn(r: i64, c: i64) -> i64 { r - c }))",
        "m[i] = map(fn(x: i64) -> i64 { x + 1 }, m[i])"}) {
    const Trial trial = Coalesced(body);
    EXPECT_EQ(trial.outcome.counters.allocations, 1) << body << trial.ir;
    EXPECT_EQ(trial.outcome.counters.copied_bytes, 0) << body;
  }
}

TEST(CoalesceArrays, ACalleeBuildsItsResultInTheCallersDestination) {
  const Trial trial = Coalesced("for r in 1..n { m[r] = doubled(m[r - 1]) }");
  EXPECT_EQ(trial["calls_given_destination"], 1) << trial.ir;
  EXPECT_EQ(trial.outcome.counters.allocations, 1);
}

TEST(CoalesceArrays, RefusesEachUnsafeCaseAndSaysWhy) {
  const std::pair<const char*, const char*> cases[] = {
      {"let t = iota(n); m[i] = t; println(t[0])", "used again"},
      {"let t = iota(n); m[t[1]] = t", "known only after"},
      {"let old = m; m[i] = tabulate(n, fn(k: i64) -> i64 { old[i, n - 1 - k] })",
       "the destination is used here"},
      {"m[i] = doubled(m[n - 2])", "the destination is used here"},
      {"m[i] = iota(9)[n..n + 3]", "not a whole, new array"},
      {"m[0, 0] = 1; let t = iota(n); if i > 0 { m[i] = t }", "not copied exactly once"}};
  for (const auto& [body, reason] : cases) {
    const Trial trial = Coalesced(body);
    ASSERT_EQ(trial.remarks[0].kind, Remark::Kind::kMissed) << body;
    EXPECT_THAT(trial.remarks[0].notes[0].message, HasSubstr(reason)) << body;
  }
}

TEST(CoalesceArrays, ASourceThatDoesNotFitTrapsWhereItWouldHave) {
  constexpr std::string_view kBody = "let t = iota(n); println(t[n - 1]); m[i] = t";
  EXPECT_EQ(Coalesced(kBody, "1, 50")["copies_removed"], 1);
  EXPECT_EQ(Coalesced(kBody, "1, 50").outcome.output, "49\n");
  EXPECT_EQ(Coalesced(kBody, "7, 3").outcome.message, "index out of bounds");
}

}  // namespace

}  // namespace reclaim
