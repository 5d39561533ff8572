#include "reclaim/transforms/reuse_cells.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/bufferize.h"
#include "reclaim/transforms/count_references.h"
#include "reclaim/transforms/loop_under_constructors.h"
#include "reclaim/transforms/specialize_drops.h"

namespace reclaim {
namespace {

Trial Reused(std::string_view text) {
  return Try(Closed() + Straighten() + LoopUnderConstructorsPass() + BufferizePass() +
                 CountReferencesPass() + SpecializeDropsPass(),
             {ReuseCellsPass()},
             absl::StrCat(R"(
    fn upto(n: i64) -> List = if n == 0 { Nil } else { Cons(n, upto(n - 1)) }
    fn sum(xs: borrowed List) -> i64 = match xs { Nil => 0, Cons(x, rest) => x + sum(rest) }
    fn bump(xs: List) -> List = match xs { Nil => Nil, Cons(x, rest) => Cons(x + 1, bump(rest)) })",
                          "\n", text));
}

TEST(ReuseCells, MappingOverAnUnsharedListAllocatesNothingAndLoops) {
  const Trial trial = Reused("fn main() { println(sum(bump(bump(upto(100))))) }");
  EXPECT_EQ(trial.outcome.counters.allocations, 100);
  EXPECT_EQ(trial.outcome.counters.reuses, 200);
  EXPECT_EQ(trial.Count("call", "bump"), 0);
}

TEST(ReuseCells, ASharedListIsCopied) {
  const Trial trial = Reused("fn main() { let xs = upto(3); println(sum(bump(xs)), sum(xs)) }");
  EXPECT_EQ(trial.outcome.output, "96\n");
  EXPECT_EQ(trial.outcome.counters.reuses, 0);
}

TEST(ReuseCells, AnArmThatTakesNoTokenFreesIt) {
  const Trial trial = Reused(
      R"(fn odd(xs: List) -> List = match xs { Nil => Nil, Cons(x, rest) => if x % 2 == 1 { Cons(x, odd(rest)) } else { odd(rest) } }
    fn main() { println(sum(odd(upto(6)))) })");
  EXPECT_EQ(trial.Count("free %cell", "odd"), 1);
  EXPECT_EQ(trial.outcome.counters.allocations, 6);
}

TEST(ReuseCells, CellsThatDieOnEachWayIntoABlockMeetThere) {
  const Trial trial = Reused(R"(fn least(xs: List, ys: List) -> List {
      let (x, rest) = match (xs, ys) { (Cons(a, more), Cons(b, other)) => if a < b { (a, more) } else { (b, other) }, _ => trap("empty") }
      print(x); Cons(x + 1, rest) }
    fn main() { println(sum(least(upto(2), upto(3))), sum(least(upto(3), upto(2)))) })");
  EXPECT_EQ(trial.outcome.counters.allocations, 10);
}

TEST(ReuseCells, LeavesCellsOfAnotherSizeAndThoseMadeInALoop) {
  const Trial trial = Reused(R"(data Wide { Wide(i64, i64, i64, i64) }
    fn wide(xs: List) -> Wide = match xs { Nil => trap("empty"), Cons(x, _) => Wide(x, x, x, x) }
    fn many(xs: List) -> List = match xs { Nil => Nil, Cons(n, rest) => { var out = rest; for i in 0..n { out = Cons(i, out) }; out } })");
  EXPECT_EQ(trial.Count("reuse", "wide") + trial.Count("reuse", "many"), 0);
}

}  // namespace

}  // namespace reclaim
