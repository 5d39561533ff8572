#include "reclaim/transforms/count_references.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/bufferize.h"

namespace reclaim {
namespace {

Trial Counted(std::string_view text) { return Try(Buffered(), {CountReferencesPass()}, text); }

TEST(CountReferences, FollowsTheArgumentRule) {
  const Trial trial = Counted(R"(extern fn both(a: owned List, b: owned List)
    extern fn mixed(a: owned List, b: borrowed List)
    fn dies(xs: List) { both(xs, xs) }
    fn lives(xs: List) -> List { both(xs, xs); xs }
    fn lent(xs: borrowed List) { both(xs, xs) }
    fn also_borrowed(xs: List) { mixed(xs, xs) })");
  EXPECT_EQ(trial.Count("retain", "dies"), 1);
  EXPECT_EQ(trial.Count("retain", "lives"), 2);
  EXPECT_EQ(trial.Count("retain", "lent"), 2);
  EXPECT_EQ(trial.Count("retain|release", "also_borrowed"), 2);
  EXPECT_EQ(trial.Count("release"), 1);
}

TEST(CountReferences, ReleasesOnEntryInArmsAndUnusedResults) {
  const Trial trial = Counted(R"(fn make() -> List { print("made"); Cons(1, Nil) }
    fn pick(unused: List, a: List, b: List, c: bool) -> List = if c { a } else { b }
    fn main() { let _ = make(); let _ = pick(make(), make(), make(), true) })");
  EXPECT_EQ(trial.Count("release", "pick"), 3);
  EXPECT_EQ(trial.Count("retain"), 0);
}

TEST(CountReferences, CountsNeitherImmediatesNorWhatIsOnlyRead) {
  const Trial trial = Counted(R"(global shared: List = Cons(1, Cons(2, Nil))
    fn sum(xs: borrowed List) -> i64 { var t = 0; var at = xs
      loop { match at { Nil => return t, Cons(x, rest) => { t = t + x; at = rest } } } }
    fn main() { println(sum(shared), sum(Nil), "text") })");
  EXPECT_EQ(trial["retains"] + trial["releases"], 0) << trial.ir;
}

TEST(CountReferences, ACursorBorrowsFromAPartThatStaysAlive) {
  const Trial trial = Counted(R"(data Box { Box(xs: List) }
    fn f(box: Box) -> List { let xs = box.xs; var at = xs
      loop { match at { Nil => return xs, Cons(x, rest) => { print(x); at = rest } } } }
    fn main() { let _ = f(Box(Cons(1, Cons(2, Cons(3, Nil))))) })");
  EXPECT_EQ(trial.outcome.counters.retains, 1) << trial.ir;
}

TEST(CountReferences, SharedCleanUpCodeReleasesTheFieldsThatWereRetained) {
  std::string exits, lengths = "0";
  for (int i = 0; i < 100; ++i) {
    absl::SubstituteAndAppend(&exits, "let s$0 = note($0).text; if n == $0 { return -1 }\n", i);
    absl::SubstituteAndAppend(&lengths, " + len(s$0)", i);
  }
  const Trial trial = Counted(absl::Substitute(R"(data Note { Note(text: str) }
    fn note(n: i64) -> Note = Note(to_string(n))
    fn f(n: i64) -> i64 { $0 $1 }
    fn main() { println(f(50), f(100)) })",
                                               exits, lengths));
  EXPECT_GT(trial.Count("clean_up"), 50);
  EXPECT_EQ(trial.outcome.output, "-1190\n");
}

TEST(CountReferences, MutableMemoryOwnsWhatItHolds) {
  const Trial trial = Counted(
      R"(fn main() { let m = alloc<str>(2); m[0] = to_string(1); let old = m[0]; m[0] = m[0]; m[0] = to_string(2); println(old, m[0]) })");
  EXPECT_EQ(trial.outcome.output, "12\n");
}

TEST(CountReferences, KeepsTailCallsAndWrapsBorrowingClosures) {
  const Trial trial = Counted(
      R"(fn ping(xs: borrowed List, n: i64) -> i64 = if n == 0 { 7 } else { pong(Cons(n, Nil), n - 1) }
    fn pong(xs: borrowed List, n: i64) -> i64 = ping(xs, n)
    fn size(s: borrowed str) -> i64 = len(s)
    fn call(f: fn(str) -> i64) -> i64 = f(to_string(123))
    fn main() { println(ping(Nil, 5), call(size)) })");
  EXPECT_EQ(trial.Count("tail_call @p"), 2);
  EXPECT_EQ(trial.Count("closure @size_owning"), 1);
}

TEST(CountReferences, HandlesPartialAndOverApplication) {
  const Trial trial = Try(Closed() + BufferizePass(), {CountReferencesPass()},
                          R"(fn join(a: any, b: any) -> any = (a as str) ++ (b as str)
    fn curried(a: any) -> any = partial(join, a)
    fn main() { let f = partial(join)(to_string(1)); println(f("a") as str, f("b") as str, partial(curried)("c", "d") as str) })");
  EXPECT_EQ(trial.outcome.output, "1a1bcd\n");
}

}  // namespace

}  // namespace reclaim
