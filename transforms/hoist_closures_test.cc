#include "reclaim/transforms/hoist_closures.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/construct_ssa.h"

namespace reclaim {
namespace {

Trial Hoisted(std::string_view body) {
  return Try({ConstructSsaPass()}, {HoistClosuresPass()},
             absl::StrCat("fn show(f: fn(i64) -> i64) { print(f(1)) }\nfn f(k: i64) {\n", body,
                          "\n}\nfn main() { f(2) }"));
}

TEST(HoistClosures, LeavesEveryLoopThatBindsNothingOfIt) {
  const Trial trial = Hoisted(
      "for i in 0..3 { for j in 0..4 { show(fn(x: i64) -> i64 { x + k }); show(fn(x: i64) -> i64 { "
      "x + i }) } }");
  EXPECT_EQ(trial["closures_hoisted"], 2);
  EXPECT_EQ(trial.outcome.counters.allocations, 1 + 3);
}

TEST(HoistClosures, TakesAlongTheFunctionsThatItCalls) {
  const Trial trial = Hoisted(R"(for i in 0..3 {
    fn even(n: i64) -> i64 = if n == 0 { k } else { odd(n - 1) }
    fn odd(n: i64) -> i64 = if n == 0 { 0 } else { even(n - 1) }
    show(fn(x: i64) -> i64 { odd(x) }) })");
  EXPECT_EQ(trial.outcome.output, "222");
  EXPECT_EQ(trial.outcome.counters.allocations, 1);
}

TEST(HoistClosures, LeavesWhatChangesOrIsRare) {
  for (const char* body :
       {"for i in 0..3 { show(fn(x: i64) -> i64 { x + i }) }",
        "for i in 0..3 { fn g() -> i64 = i\n show(fn(x: i64) -> i64 { g() + k }) }",
        "for i in 0..3 { if i > 7 { show(fn(x: i64) -> i64 { x + k }) } }",
        "for i in 0..3 { show(fn(x: i64) -> i64 { fn unused() -> i64 = i\n x + k }) }"}) {
    EXPECT_EQ(Hoisted(body)["closures_hoisted"], 0) << body;
  }
}

}  // namespace
}  // namespace reclaim
