#include "reclaim/transforms/vacate_places.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Trial Vacated(std::string_view text, std::string_view prelude = "") {
  return Try(Closed() + Straighten(), {VacatePlacesPass()},
             absl::StrCat(prelude, R"(
    data Sensor { Off, On(samples: array<i64>) }
    fn set(a: array<i64>, i: i64) -> array<i64> { var b = a; b[i] = 7; b }
    fn rows() -> array<array<i64>> = [iota(3), iota(4)]
    fn cell() -> ptr<array<i64>> { let p = alloc<array<i64>>(1); *p = iota(3); p }
    )",
                          text));
}

TEST(VacatePlaces, MovesOutOfACellAcrossACallAndOutOfAPayload) {
  const Trial trial = Vacated(R"(fn f(p: ptr<array<i64>>) { *p = set(*p, 1) }
    fn g(p: ptr<Sensor>) { match *p { Off => {}, On(a) => { *p = On(set(a, 2)) } } }
    fn main() { let p = cell(); f(p); let q = alloc<Sensor>(1); *q = On(iota(3)); g(q)
      println((*p)[1], match *q { Off => 0, On(a) => a[2] }) })");
  EXPECT_EQ(trial["cells_vacated"], 2);
  EXPECT_EQ(trial.outcome.output, "77\n");
  EXPECT_EQ(trial.outcome.counters.copied_bytes, 0) << trial.ir;
}

TEST(VacatePlaces, MovesARowOutAcrossBranchesAndLoops) {
  for (const char* change : {"row[0] = 7", "if i > 0 { row[0] = 7 }",
                             "for j in 0..3 { row[j] = 7 }", "row = set(row, len(m[0]) - 3)"}) {
    const Trial trial =
        Vacated(absl::StrCat("fn main() { var m = rows(); for i in 0..2 { var row = m[i]; ", change,
                             "; m[i] = row }; println(m[1][0]) }"));
    EXPECT_EQ(trial["elements_vacated"], 1) << change;
    EXPECT_EQ(trial.outcome.output, "7\n");
    EXPECT_EQ(trial.outcome.counters.copied_bytes, 0) << trial.ir;
  }
}

TEST(VacatePlaces, GoesOutwardsThroughSeveralLevels) {
  const Trial trial =
      Vacated(R"(fn f(p: ptr<array<array<i64>>>, i: i64) { var m = *p; m[i] = set(m[i], 0); *p = m }
    fn main() { let p = alloc<array<array<i64>>>(1); *p = rows(); f(p, 1); println((*p)[1][0]) })");
  EXPECT_EQ(trial["cells_vacated"], 1);
  EXPECT_EQ(trial["elements_vacated"], 1);
  EXPECT_EQ(trial.outcome.counters.copied_bytes, 0) << trial.ir;
}

TEST(VacatePlaces, TakesBackWhatWasStored) {
  const Trial trial = Vacated(R"(fn f(old: array<array<i64>>, i: i64) -> array<array<i64>> {
      var m = old; let row = iota(9); m[i] = row; m[i] = set(row, 0); m }
    fn main() { println(f(rows(), 1)[1][0]) })");
  EXPECT_EQ(trial.outcome.counters.copied_bytes, 0) << trial.ir;
}

TEST(VacatePlaces, LeavesACellThatMayBeSeen) {
  for (const char* body :
       {"let a = set(*p, 0); print((*q)[0]); *p = a", "let a = set(*p, 0); peek(q); *p = a",
        "let a = set(*p, 0); if n > 0 { *p = a }",
        "let a = set(*p, 0); if n == 0 { return }; *p = a", "*q = set(*p, 0)",
        R"(var r = p; for i in 0..2 { let a = set(*r, i); if i > n { *r = a; return }; r = cell() }
           trap("no"))"}) {
    const Trial trial =
        Vacated(absl::StrCat("fn peek(q: ptr<array<i64>>) { print((*q)[0]) }\n"
                             "fn f(p: ptr<array<i64>>, q: ptr<array<i64>>, n: i64) { ",
                             body,
                             " }\n"
                             "fn main() { let p = cell(); f(p, p, 0); peek(p) }"));
    EXPECT_EQ(trial["cells_vacated"], 0) << body;
  }
}

TEST(VacatePlaces, LeavesAnElementThatMayBeSeenOrKept) {
  for (const char* body : {"let row = set(m[i], 0); print(m[j][0]); m[i] = row",
                           "m[j] = set(m[i], 0)", "let row = set(m[i], 0); if j > 1 { m[i] = row }",
                           "let row = m[i]; m[i] = iota(len(row))"}) {
    const Trial trial = Vacated(absl::StrCat("fn f(i: i64, j: i64) { var m = rows(); ", body,
                                             "; println(m[1][0]) }\nfn main() { f(1, 1) }"));
    EXPECT_EQ(trial["elements_vacated"], 0) << body;
  }
}

TEST(VacatePlaces, AnotherReferenceToTheContainerKeepsItsContents) {
  const Trial trial = Vacated(
      R"(fn f(i: i64) { let old = rows(); var m = old; m[i] = set(m[i], 0); println(m[i][0], old[i][0]) }
    fn main() { f(1) })");
  EXPECT_EQ(trial["elements_vacated"], 1);
  EXPECT_EQ(trial.outcome.output, "70\n");
}

TEST(VacatePlaces, LeavesMemoryThatAnotherThreadMaySee) {
  constexpr char kText[] = "fn f(p: ptr<array<i64>>) { *p = set(*p, 1) }";
  EXPECT_EQ(Vacated(kText)["cells_vacated"], 1);
  EXPECT_EQ(Vacated(kText, "target threads\n")["cells_vacated"], 0);
}

Trial Foreign(std::string_view body) {
  return Vacated(
      absl::StrCat(R"(extern pure fn get(a: borrowed any, i: i64) -> any vacated_by "clear"
    extern pure fn put(a: updated any, i: i64, x: owned any) -> any vacated_by "clear"
    extern fn read(r: borrowed any) -> any vacated_by "empty"
    extern fn write(r: borrowed any, x: owned any) vacated_by "empty"
    extern pure fn grow(a: updated any) -> any
    extern fn other()
    fn f(a: any, i: i64) -> any { )",
                   body, " }"));
}

TEST(VacatePlaces, EmptiesForeignPlacesAsTheirAccessorsSay) {
  EXPECT_EQ(Foreign("put(a, i, grow(get(a, i)))")["elements_vacated"], 1);
  EXPECT_EQ(Foreign("write(a, grow(read(a))); a")["cells_vacated"], 1);
  for (const char* body :
       {"put(a, i + 1, grow(get(a, i)))", "let x = grow(read(a)); other(); write(a, x); a",
        "let x = grow(read(a)); let y = read(a); write(a, x); y"}) {
    const Trial trial = Foreign(body);
    EXPECT_EQ(trial["elements_vacated"] + trial["cells_vacated"], 0) << body;
  }
  EXPECT_NE(
      Refusal("extern pure fn get(i: i64) -> any vacated_by \"clear\"").find("must read or write"),
      std::string::npos);
}

TEST(VacatePlaces, MovesOutOfAMutableField) {
  const Trial trial = Vacated(R"(data Log { Log(mutable rows: array<i64>) }
    fn f(log: Log) { log.rows = set(log.rows, 1) }
    fn main() { let log = Log(iota(3)); f(log); println(log.rows[1]) })");
  EXPECT_EQ(trial["cells_vacated"], 1);
  EXPECT_EQ(trial.outcome.counters.copied_bytes, 0) << trial.ir;
}

}  // namespace
}  // namespace reclaim
