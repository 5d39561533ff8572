#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/bufferize.h"
#include "reclaim/transforms/coalesce_arrays.h"
#include "reclaim/transforms/construct_ssa.h"
#include "reclaim/transforms/count_references.h"
#include "reclaim/transforms/hoist_allocations.h"
#include "reclaim/transforms/infer_borrows.h"
#include "reclaim/transforms/loop_tail_calls.h"
#include "reclaim/transforms/peel_base_cases.h"
#include "reclaim/transforms/remove_bounds_checks.h"
#include "reclaim/transforms/remove_dead_functions.h"
#include "reclaim/transforms/reuse_cells.h"
#include "reclaim/transforms/simplify.h"
#include "reclaim/transforms/sink_allocations.h"
#include "reclaim/transforms/specialize_calls.h"
#include "reclaim/transforms/specialize_drops.h"
#include "reclaim/transforms/thread_jumps.h"

namespace reclaim {
namespace {

// What passes achieve only together. The tests beside each pass link as few others as they can.

TEST(Cooperation, InferBorrowsCostsNoReuseWhereCallersDiffer) {
  const Trial trial =
      Try(Buffered(),
          {InferBorrowsPass(), CountReferencesPass(), SpecializeDropsPass(), ReuseCellsPass()},
          R"(data Box { Box(xs: List) }
    fn upto(n: i64) -> List = if n == 0 { Nil } else { Cons(n, upto(n - 1)) }
    fn bump(xs: List) -> List = match xs { Nil => Nil, Cons(x, rest) => Cons(x + 1, bump(rest)) }
    fn bump_inside(box: Box) -> List = bump(box.xs)
    fn main() { let box = Box(upto(20)); let _ = bump_inside(box); let _ = bump_inside(box) })");
  EXPECT_EQ(trial.outcome.counters.reuses, 20) << trial.ir;
  EXPECT_EQ(trial.outcome.counters.retains, 0);
}

TEST(Cooperation, ThreadJumpsSkipsATestThatTheEdgeDecides) {
  const Trial trial =
      Try(Closed() + Straighten(), {ThreadJumpsPass(), ConstructSsaPass(), SimplifyPass()}, R"(
    fn f(n: i64) -> i64 = match (if n > 0 { Cons(n, Nil) } else { Nil }) { Nil => -1, Cons(x, _) => x }
    fn main() { println(f(0), f(4)) })");
  EXPECT_EQ(trial.Count("match|construct|slot"), 0) << trial.ir;
}

TEST(Cooperation, SpecializeCallsMakesOneVersionPerClosureThroughRecursion) {
  const Trial trial =
      Try(Closed(), {SpecializeCallsPass(), SimplifyPass(), RemoveDeadFunctionsPass()}, R"(
    fn sum(n: i64, f: fn(i64) -> i64) -> i64 = if n == 0 { 0 } else { f(n) + sum(n - 1, f) }
    fn scaled(k: i64) -> i64 = sum(3, fn(x: i64) -> i64 { x * k })
    fn main() { println(scaled(2), " ", sum(2, fn(x: i64) -> i64 { x })) })");
  EXPECT_EQ(trial.Count("fn sum"), 2);
  EXPECT_EQ(trial.Count("closure|apply"), 0);
}

TEST(Cooperation, SinkAllocationsUndoesHoistingThatEnabledNothing) {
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

TEST(Cooperation, BaseCasesArePeeledFromLoopsThatBorrow) {
  const Trial trial = Try(Closed() + Straighten() + LoopTailCallsPass() + BufferizePass() +
                              InferBorrowsPass() + CountReferencesPass(),
                          {PeelBaseCasesPass()}, R"(fn f(n: i64, sum: i64, s: str) -> i64 {
      if n < 2 { return sum + len(s) }
      return f(n - 1, f(n - 2, sum, s), s) }
    fn main() { println(f(5, 0, to_string(12))) })");
  EXPECT_GT(trial.Count("borrowed", "f"), 0) << trial.ir;
  EXPECT_EQ(trial["calls_peeled"], 1);
  EXPECT_EQ(trial.outcome.output, "16\n");
}

}  // namespace
}  // namespace reclaim
