#include "reclaim/transforms/infer_borrows.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/count_references.h"
#include "reclaim/transforms/remove_dead_functions.h"

namespace reclaim {
namespace {

Trial Inferred(std::string_view text) {
  return Try(
      Buffered(), {InferBorrowsPass()},
      absl::StrCat("fn upto(n: i64) -> List = if n == 0 { Nil } else { Cons(n, upto(n - 1)) }\n",
                   text));
}

TEST(InferBorrows, BorrowsWhatIsOnlyRead) {
  const Trial trial =
      Inferred(R"(fn sum(xs: List) -> i64 = match xs { Nil => 0, Cons(x, rest) => x + sum(rest) }
    fn main() { let xs = Cons(0, upto(50)); println(sum(xs), sum(xs)) })");
  EXPECT_EQ(trial.Count(R"(fn sum\(%xs: borrowed)"), 1);
  EXPECT_EQ(trial.outcome.counters.retains, 0);
}

TEST(InferBorrows, OwnsWhatIsStoredAndWhatIsExported) {
  EXPECT_EQ(
      Inferred(
          "fn push(xs: List) -> List = Cons(1, xs); export fn api(xs: List) {}")["params_borrowed"],
      0);
}

TEST(InferBorrows, DoesNotKeepALargeStructureAliveWhileTheCalleeAllocates) {
  const Trial trial = Inferred(R"(data Wide { End, Wide(i64, i64, i64, Wide) }
    fn widen(xs: List, out: Wide) -> Wide = match xs { Nil => out, Cons(x, rest) => widen(rest, Wide(x, x, x, out)) }
    fn main() { let _ = widen(upto(100), End) })");
  EXPECT_EQ(trial["owning_versions"], 1);
  EXPECT_LE(trial.outcome.counters.peak_bytes, 101 * 40);
}

TEST(InferBorrows, KeepsMutualTailCalls) {
  const Trial trial =
      Try(Buffered(), {InferBorrowsPass(), RemoveDeadFunctionsPass(), CountReferencesPass()}, R"(
    fn ping(s: str, n: i64) -> i64 = if n == 0 { len(s) } else { pong(to_string(n), n - 1) }
    fn pong(s: str, n: i64) -> i64 = ping(s, n)
    fn main() { println(ping("", 20)) })");
  EXPECT_EQ(trial.Count(" = call @p"), 1) << trial.ir;
}

TEST(InferBorrows, DoesNotDelayADestructorPastAnEffect) {
  const Trial trial = Inferred(R"(opaque File destructor "close"
    extern fn write(file: borrowed File)
    fn finish(file: File) { write(file); println("closed by now") })");
  EXPECT_EQ(trial["params_borrowed"], 0);
}

TEST(InferBorrows, LendsALargeStructureThatThreadsMayShare) {
  const auto versions = [](std::string_view target) {
    return Try(Buffered(), {InferBorrowsPass()}, absl::StrCat(target, R"(
      data Wide { End, Wide(i64, i64, i64, Wide) }
      fn widen(xs: List, out: Wide) -> Wide = match xs { Nil => out, Cons(x, rest) => widen(rest, Wide(x, x, x, out)) }
      export fn f(xs: List) { let _ = widen(xs, End) })"))["owning_versions"];
  };
  EXPECT_EQ(versions(""), 1);
  EXPECT_EQ(versions("target threads"), 0);
}

}  // namespace

}  // namespace reclaim
