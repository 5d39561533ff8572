#include "reclaim/transforms/append_in_place.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/remove_bounds_checks.h"

namespace reclaim {
namespace {

Trial Appended(std::string_view text) {
  return Try(Closed() + PromoteSlots() + Straighten() + RemoveBoundsChecksPass(),
             {AppendInPlacePass()}, text);
}

TEST(AppendInPlace, GrowsAStringThatGoesRoundALoop) {
  const Trial trial =
      Appended(R"(fn main() { var s = ""; for i in 0..100 { s = s ++ to_string(i % 10) ++ "," }
    println(len(s), substring(s, 196, 200)) })");
  EXPECT_EQ(trial["strings"], 2);
  EXPECT_EQ(trial.outcome.output, "2008,9,\n");
  EXPECT_EQ(trial.outcome.counters.copied_bytes, 204);
}

TEST(AppendInPlace, GrowsAnArrayThroughACallAndARecord) {
  const Trial trial = Appended(R"(data Log { Log(items: array<i64>) }
    fn add(log: Log, more: array<i64>) -> Log = Log(log.items ++ more)
    fn main() { var log = Log(iota(0)); for i in 0..64 { log = add(log, fill(1, i)) }; println(len(log.items), log.items[40]) })");
  EXPECT_EQ(trial["arrays"], 1);
  EXPECT_EQ(trial.outcome.output, "6440\n");
  EXPECT_EQ(trial.outcome.counters.copied_bytes, 64 * 8);
}

TEST(AppendInPlace, AnOldValueThatIsStillNeededStaysAsItWas) {
  const Trial trial = Appended(R"(fn main() { var s = to_string(1); var a = iota(1)
    for i in 0..3 { let old = s; let before = a; s = s ++ s; a = a ++ a; print(old, len(before), " ") } })");
  EXPECT_EQ(trial["strings"] + trial["arrays"], 2);
  EXPECT_EQ(trial.outcome.output, "11 112 11114 ");
}

TEST(AppendInPlace, LeavesWhatNeverComesRoundAndPlainCopies) {
  const Trial trial =
      Appended(R"(fn f(s: str, a: array<i64>) { for i in 0..3 { print(s ++ "!", len(a ++ a)) } }
    fn main() { var a = iota(3); for i in 0..3 { a = copy(a) }; f("x", a) })");
  EXPECT_EQ(trial["strings"] + trial["arrays"], 0);
}

TEST(AppendInPlace, RowsOfAnotherWidthStillTrap) {
  EXPECT_EQ(Appended("fn main() { var m = fill(1, 2, 0); for i in 0..3 { m = m ++ fill(1, 2 + i, "
                     "7); print(len(m)) } }")
                .outcome.message,
            "the shapes differ");
}

}  // namespace
}  // namespace reclaim
