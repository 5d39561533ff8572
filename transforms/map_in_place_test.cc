#include "reclaim/transforms/map_in_place.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

// Of `%a`, which has 0 to 3, and a loop that makes `%b` with `%x` at each place.
Trial Mapped(std::string_view element, std::string_view before = "", std::string_view after = "",
             std::string_view length = "%n") {
  return Try(Closed(), {MapInPlacePass()},
             absl::StrCat(R"(
    data Box { Box(array<i64>) }
    fn look(box: Box) { print(0) }
    fn main() {
    ^entry:
      %zero: i64 = const 0
      %one: i64 = const 1
      %three: i64 = const 3
      %n: i64 = const 4
      %fresh: array<i64> = blank %n
      jump ^fill(%zero, %fresh)
    ^fill(%i: i64, %a: array<i64>):
      %more: bool = lt %i, %n
      branch %more, ^set, ^between
    ^set:
      %a1: array<i64> = update %a, %i, %i
      %i1: i64 = add %i, %one
      jump ^fill(%i1, %a1)
    ^between:
      )",
                          before, "\n%other: array<i64> = blank ", length, R"(
      jump ^map(%zero, %other)
    ^map(%j: i64, %b: array<i64>):
      %goes_on: bool = lt %j, )",
                          length, R"(
      branch %goes_on, ^each, ^done
    ^each:
      %own: i64 = index %a, %j
      )",
                          element, R"(
      %b1: array<i64> = update %b, %j, %x
      %j1: i64 = add %j, %one
      jump ^map(%j1, %b1)
    ^done:
      %second: i64 = index %b, %one
      %size: i64 = dim 0 %b
      print %second
      print %size
      )",
                          after, "\nreturn\n}"));
}

constexpr char kPlusThree[] = "%x: i64 = add %own, %three";

TEST(MapInPlace, OverwritesAnInputThatDies) {
  const Trial trial = Mapped(kPlusThree);
  EXPECT_EQ(trial["arrays_overwritten"], 1);
  EXPECT_EQ(trial.outcome.output, "44");
  EXPECT_EQ(trial.outcome.counters.allocations, 1);
  EXPECT_EQ(trial.outcome.counters.copied_bytes, 0);
}

TEST(MapInPlace, LeavesOneThatIsReadElsewhereOrLaterOrHasAnotherOwnerOrSize) {
  EXPECT_EQ(Mapped("%x: i64 = index %a, %zero")["arrays_overwritten"], 0);
  EXPECT_EQ(Mapped(kPlusThree, "", "%old: i64 = index %a, %one\nprint %old")["arrays_overwritten"],
            0);
  EXPECT_EQ(
      Mapped(kPlusThree, "%box: Box = construct Box %a", "call @look %box")["arrays_overwritten"],
      0);
  EXPECT_EQ(Mapped(kPlusThree, "", "", "%three")["arrays_overwritten"], 0);
}

}  // namespace
}  // namespace reclaim
