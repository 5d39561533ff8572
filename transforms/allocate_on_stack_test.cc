#include "reclaim/transforms/allocate_on_stack.h"

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/free_statically.h"
#include "reclaim/transforms/infer_borrows.h"

namespace reclaim {
namespace {

Trial Moved(std::string_view text) {
  return Try(Buffered() + FreeStaticallyPass() + InferBorrowsPass(), {AllocateOnStackPass()}, text);
}

TEST(AllocateOnStack, MovesEnvironmentsCellsAndBlocksThatAreOnlyLent) {
  const Trial trial = Moved(R"(fn twice(f: fn(i64) -> i64, x: i64) -> i64 = f(f(x))
    fn head(xs: List) -> i64 = match xs { Nil => 0, Cons(x, _) => x }
    fn set(p: ptr<i64>) { *p = 4 }
    fn main() { var n = 0; set(&n); let k = n; println(twice(fn(x: i64) -> i64 { x + k }, head(Cons(k, Nil)))) })");
  EXPECT_EQ(trial.outcome.output, "12\n");
  EXPECT_EQ(trial.outcome.counters.allocations, 0) << trial.ir;
}

TEST(AllocateOnStack, LeavesWhatOutlivesTheFrameOrIsLarge) {
  const Trial trial = Moved(R"(fn adder(n: i64) -> fn(i64) -> i64 = fn(x: i64) -> i64 { x + n }
    fn same(xs: List) -> List = xs
    fn one() -> ptr<i64> = alloc<i64>(1)
    fn main() { let large = alloc<i64>(1000); *large = 1; *one() = 2; let _ = same(Cons(*large, Nil)); println(adder(1)(2)) })");
  EXPECT_EQ(trial.Count(R"(\[stack\])"), 0);
}

TEST(AllocateOnStack, RespectsTheTarget) {
  EXPECT_EQ(
      Moved("target heap_only\nfn main() { let p = alloc<i64>(1); *p = 1; println(*p) }")["blocks"],
      0);
}

TEST(AllocateOnStack, SaysWhenOnlyItsSizeKeepsABlockOnTheHeap) {
  const auto limits = [](int count) {
    return Try(Buffered() + FreeStaticallyPass(), {AllocateOnStackPass()},
               absl::StrCat("fn main() { let p = alloc<i64>(", count, "); *p = 1; println(*p) }"))
        .Limits();
  };
  EXPECT_EQ(limits(32), "");
  EXPECT_THAT(limits(33), testing::HasSubstr("more than 256 bytes"));
}

}  // namespace

}  // namespace reclaim
