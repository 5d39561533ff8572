#include "reclaim/transforms/merge_loops.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

// Of two loops in the plain form, which can say that a read is in bounds.
Trial Merged(std::string_view first, std::string_view second, std::string_view limit = "%n") {
  return Try(Closed(), {MergeLoopsPass()},
             absl::StrCat(R"(
    fn f(%a: array<i64>, %b: array<i64>) -> i64 {
    ^entry:
      %zero: i64 = const 0
      %one: i64 = const 1
      %n: i64 = dim 0 %a
      jump ^first(%zero, %zero)
    ^first(%i: i64, %s: i64):
      %more: bool = lt %i, %n
      branch %more, ^sum, ^between
    ^sum:
      %x: i64 = )",
                          first, R"(
      %s1: i64 = add %s, %x
      %i1: i64 = add %i, %one
      jump ^first(%i1, %s1)
    ^between:
      %twice: i64 = add %s, %s
      %less: i64 = sub %n, %one
      jump ^second(%zero, %less)
    ^second(%j: i64, %t: i64):
      %again: bool = lt %j, )",
                          limit, R"(
      branch %again, ^fold, ^done
    ^fold:
      )",
                          second, R"(
      %t1: i64 = sub %y, %t
      %j1: i64 = add %j, %one
      jump ^second(%j1, %t1)
    ^done:
      %both: i64 = mul %twice, %t
      return %both
    }
    fn main() { println(f([3, 1, 4], [1, 5, 9])) })"));
}

constexpr char kRead[] = "index[in_bounds] %a, %i";

TEST(MergeLoops, TwoPassesOverOneArrayBecomeOne) {
  const Trial trial = Merged(kRead, "%y: i64 = index %a, %j\n print %y");
  EXPECT_EQ(trial["loops_merged"], 1);
  EXPECT_EQ(trial.Count("= index", "f"), 1);
  EXPECT_EQ(trial.outcome.output, "31464\n");
}

TEST(MergeLoops, LeavesLoopsThatMustOrMayAsWellStayApart) {
  EXPECT_EQ(Merged("index %a, %s", "%y: i64 = index %a, %j")["loops_merged"], 0);
  EXPECT_EQ(Merged(kRead, "%y: i64 = index %a, %j", "%less")["loops_merged"], 0);
  for (const char* second :
       {"%y: i64 = index %b, %j", "%z: i64 = index %a, %j\n %y: i64 = add %z, %twice",
        "%z: i64 = index %a, %j\n %c: array<i64> = update %a, %zero, %z\n %y: i64 = index %c, %j"})
    EXPECT_EQ(Merged(kRead, second)["loops_merged"], 0) << second;
}

}  // namespace
}  // namespace reclaim
