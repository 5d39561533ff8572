#include "reclaim/transforms/sink_allocations.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/count_references.h"

namespace reclaim {
namespace {

TEST(SinkAllocations, AnArrayTakesNoMemoryBeforeItsFirstUse) {
  constexpr std::string_view kText = R"(stage buffered
    fn work(%n: i64) -> i64 {
    ^0:
      %zero: i64 = const 0
      %scratch: array<i64> = blank %n
      write %scratch, %zero, %n
      %x: i64 = index %scratch, %zero
      return %x
    }
    fn main() {
    ^0:
      %n: i64 = const 500
      %zero: i64 = const 0
      %one: i64 = const 1
      %late: array<i64> = blank %one
      %x: i64 = call @work %n
      %source: array<i64> = blank %one
      write %source, %zero, %x
      blit %late, %source
      %y: i64 = index %late, %zero
      print %y
      return
    })";
  EXPECT_EQ(Try({}, {CountReferencesPass()}, kText).outcome.counters.peak_bytes, 501 * 8);
  const Trial trial = Try({}, {SinkAllocationsPass()}, kText);
  EXPECT_EQ(trial.outcome.counters.peak_bytes, 500 * 8);
  EXPECT_EQ(trial.outcome.output, "500");
}

TEST(SinkAllocations, NeverEntersALoop) {
  const Trial trial =
      Try(Buffered(), {SinkAllocationsPass()}, "fn main() { println(fill(50, iota(2))[49, 1]) }");
  EXPECT_EQ(trial["allocations_sunk"], 0);
  EXPECT_EQ(trial.outcome.counters.allocations, 2);
}

}  // namespace

}  // namespace reclaim
