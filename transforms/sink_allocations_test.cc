#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(SinkAllocations, UndoesHoistingThatEnabledNothing) {
  constexpr std::string_view kText =
      R"(noinline fn f(n: i64) -> i64 { let p = iota(n); print(iota(1000)[n]); let q = copy(p); p[0] + q[1] }
    fn main() { println(f(500)) })";
  const auto peak = [&](std::string_view passes) {
    return Try(kArrayLoops, passes, kText).outcome.counters.peak_bytes;
  };
  EXPECT_EQ(peak("hoist-allocations coalesce-arrays"), 2000 * 8);
  EXPECT_EQ(peak("hoist-allocations coalesce-arrays sink-allocations"), 1500 * 8);
}

TEST(SinkAllocations, NeverEntersALoop) {
  const Trial trial =
      Try(kArrayLoops, "sink-allocations", "fn main() { println(fill(50, iota(2))[49, 1]) }");
  EXPECT_EQ(trial["allocations_sunk"], 0);
  EXPECT_EQ(trial.outcome.counters.allocations, 2);
}

}  // namespace

}  // namespace reclaim
