#include "reclaim/transforms/sink_allocations.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/bufferize.h"
#include "reclaim/transforms/coalesce_arrays.h"
#include "reclaim/transforms/hoist_allocations.h"
#include "reclaim/transforms/remove_bounds_checks.h"

namespace reclaim {
namespace {

TEST(SinkAllocations, UndoesHoistingThatEnabledNothing) {
  constexpr std::string_view kText =
      R"(noinline fn f(n: i64) -> i64 { let p = iota(n); print(iota(1000)[n]); let q = copy(p); p[0] + q[1] }
    fn main() { println(f(500)) })";
  const auto peak = [&](const Passes& passes) {
    return Try(Closed() + Straighten() + RemoveBoundsChecksPass() + Straighten() + BufferizePass(),
               passes, kText)
        .outcome.counters.peak_bytes;
  };
  EXPECT_EQ(peak({HoistAllocationsPass(), CoalesceArraysPass()}), 2000 * 8);
  EXPECT_EQ(peak({HoistAllocationsPass(), CoalesceArraysPass(), SinkAllocationsPass()}), 1500 * 8);
}

TEST(SinkAllocations, NeverEntersALoop) {
  const Trial trial =
      Try(Buffered(), {SinkAllocationsPass()}, "fn main() { println(fill(50, iota(2))[49, 1]) }");
  EXPECT_EQ(trial["allocations_sunk"], 0);
  EXPECT_EQ(trial.outcome.counters.allocations, 2);
}

}  // namespace

}  // namespace reclaim
