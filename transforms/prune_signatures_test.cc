#include "reclaim/transforms/prune_signatures.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(PruneSignatures, DropsWhatOnlyTravelsRoundARecursion) {
  const Trial trial = Try(Closed(), {PruneSignaturesPass()}, R"(
    fn down(n: i64, unused: str) -> (i64, str) = if n == 0 { (7, unused) } else { down(n - 1, unused ++ "x") }
    fn main() { let (a, _) = down(5, to_string(1)); println(a) })");
  EXPECT_EQ(trial["params_removed"], 1);
  EXPECT_EQ(trial["results_removed"], 1);
  EXPECT_EQ(trial.outcome.counters.allocations, 0);
}

TEST(PruneSignatures, KeepsTrapsAndTheSignaturesOfClosuresAndExports) {
  const Trial trial =
      Try(Closed(), {PruneSignaturesPass()}, R"(export fn outside(unused: i64) -> i64 = 1
    fn code(unused: i64) -> i64 = 2
    fn divide(n: i64) -> i64 { let _ = 1 / n; 3 }
    fn main() { let p = alloc<fn(i64) -> i64>(1); *p = code; println((*p)(0), outside(0), divide(0)) })");
  EXPECT_EQ(trial["params_removed"], 0);
  EXPECT_EQ(trial.outcome.kind, Outcome::Kind::kTrapped);
}

}  // namespace

}  // namespace reclaim
