#include "reclaim/transforms/hoist_reads.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Trial Hoisted(std::string_view text) {
  return Try(Closed() + Straighten(), {HoistReadsPass()},
             absl::StrCat(R"(
    data Pair { Pair(a: array<i64>, b: array<i64>) }
    data Outer { Outer(pair: Pair, n: i64) }
    fn set(a: array<i64>, i: i64) -> array<i64> { var b = a; b[i] = 7; b }
    )",
                          text));
}

TEST(HoistReads, TakesARecordApartBeforeACalleeUpdatesAField) {
  const Trial trial = Hoisted(R"(fn both(p: Pair) -> Pair = Pair(set(p.a, 0), set(p.b, 1))
    fn main() { let p = both(Pair(iota(3), iota(3))); println(p.a[0], p.b[1]) })");
  EXPECT_EQ(trial["reads_hoisted"], 1);
  EXPECT_EQ(trial.outcome.counters.copied_bytes, 0) << trial.ir;
}

TEST(HoistReads, GoesUpThroughRecordsAndAboveALoopThatUpdates) {
  const Trial trial = Hoisted(R"(fn step(o: Outer, c: bool) -> Outer {
      let p = o.pair; var a = p.a
      for i in 0..3 { a[i] = 1 }
      if c { Outer(Pair(a, p.b), o.n) } else { Outer(Pair(a, a), 0) } }
    fn main() { println(step(Outer(Pair(iota(3), iota(3)), 5), true).n) })");
  EXPECT_EQ(trial["reads_hoisted"], 2);
  EXPECT_EQ(trial.outcome.counters.copied_bytes, 0) << trial.ir;
}

TEST(HoistReads, PassesAnUpdateOnOneBranch) {
  const Trial trial =
      Hoisted(R"(fn step(p: Pair, c: bool) -> Pair { var a = p.a; if c { a[0] = 1 }; Pair(a, p.b) }
    fn main() { println(step(Pair(iota(3), iota(3)), true).a[0]) })");
  EXPECT_EQ(trial["reads_hoisted"], 1);
  EXPECT_EQ(trial.outcome.counters.copied_bytes, 0) << trial.ir;
}

TEST(HoistReads, TakesApartARecordThatALoopHasMade) {
  const Trial trial = Hoisted(R"(fn main() { var p = Pair(iota(3), iota(3))
    for i in 0..2 { p = Pair(iota(3 + i), iota(3)) }
    println(set(p.a, 0)[0], p.b[1]) })");
  EXPECT_EQ(trial["reads_hoisted"], 1);
  EXPECT_EQ(trial.outcome.counters.copied_bytes, 0) << trial.ir;
}

TEST(HoistReads, ARecordThatIsStillNeededKeepsItsContents) {
  const Trial trial = Hoisted(R"(fn main() {
    let p = Pair(iota(3), iota(3)); let changed = set(p.a, 0); println(changed[0], p.a[0]) })");
  EXPECT_EQ(trial.outcome.output, "70\n");
}

TEST(HoistReads, LeavesReadsThatFollowNoUpdate) {
  for (const char* text :
       {"fn look(a: array<i64>) -> i64 = a[0]\nfn f(p: Pair) -> i64 = look(p.a) + p.b[0]",
        "fn f(p: Pair, c: bool) -> i64 { if c { print(set(p.a, 0)[0]) }; p.b[0] }",
        "fn f(p: Pair) { let a = p.a; for i in 0..3 { print(set(a, i)[0], p.b[0]) } }"}) {
    EXPECT_EQ(Hoisted(text)["reads_hoisted"], 0) << text;
  }
}

int64_t ForeignReads(std::string_view body) {
  return Hoisted(absl::StrCat(R"(extern pure fn push(xs: updated any, n: i64) -> any
    extern pure fn get(xs: borrowed any, i: i64) -> i64
    extern fn peek(xs: borrowed any) -> i64
    fn f(xs: any, n: i64) -> i64 { let ys = push(xs, n)
    )",
                              body, "}"))["reads_hoisted"];
}

TEST(HoistReads, APureForeignReadMovesWithItsIndex) {
  EXPECT_EQ(ForeignReads("get(xs, n + 1) + get(xs, get(xs, 0)) + get(ys, 0)"), 3);
}

TEST(HoistReads, AForeignReadStaysBehindWhatItMayDependOn) {
  for (const char* body :
       {"get(xs, get(ys, 0))", "peek(xs) + get(ys, 0)", "get(xs, 9 / n) + get(ys, 0)",
        "print(n); get(xs, 0) + get(ys, 0)", "if n > 0 { get(xs, n) } else { get(ys, 0) }"})
    EXPECT_EQ(ForeignReads(body), 0) << body;
}

Trial Selected(std::string_view body, std::string_view arguments = "0, 2") {
  return Try(
      Closed() + PromoteSlots() + Straighten(), {HoistReadsPass()},
      absl::StrCat("fn f(m: array<i64, 2>, p: i64, q: i64) -> array<i64, 2> { var next = m; ", body,
                   R"(; next }
      fn main() { let m = f(tabulate(3, 2, fn(r: i64, c: i64) -> i64 { r * 2 + c }), )",
                   arguments, "); println(m[0, 1], m[2, 1]) }"));
}

TEST(HoistReads, SwapsElementsWithoutACopyAndRowsWithoutAWholeOne) {
  for (const char* body : {"next[p, 1] = m[q, 1]; next[q, 1] = m[p, 1]",
                           "next[p, 1] = m[q, 1]; next[q, 1] = m[p + q - 2, 1]"}) {
    const Trial trial = Selected(body);
    EXPECT_EQ(trial.outcome.output, "51\n");
    EXPECT_EQ(trial.outcome.counters.copied_bytes, 0) << trial.ir;
  }
  for (const char* body :
       {"next[p] = m[q]; next[q] = m[p]", "let row = m[p]; next[p] = m[q]; next[q] = row"}) {
    const Trial trial = Selected(body);
    EXPECT_EQ(trial.outcome.output, "51\n");
    EXPECT_EQ(trial.outcome.counters.copied_bytes, 4 * 16) << trial.ir;
  }
}

TEST(HoistReads, AReadOutOfRangeTrapsWhereItStood) {
  const Trial trial = Selected("next[p, 0] = 9; print(p); next[p, 1] = m[q, 1]", "0, 3");
  EXPECT_GT(trial["reads_hoisted"], 0);
  EXPECT_EQ(trial.outcome.output, "0");
  EXPECT_EQ(trial.outcome.message, "index out of bounds");
}

TEST(HoistReads, LeavesAnArrayThatIsNeededWholeAnyway) {
  EXPECT_EQ(Selected("next[p, 0] = 9; print(m[q, 1]); if q > 1 { return m }")["reads_hoisted"], 0);
}

}  // namespace
}  // namespace reclaim
