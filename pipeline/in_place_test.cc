#include "absl/strings/str_replace.h"
#include "gtest/gtest.h"
#include "reclaim/pipeline/compile.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

// Where an array of 100 numbers lives: how to put it there, and how to name it.
struct Home {
  std::string_view setup, place;
};

constexpr Home kHomes[] = {
    {"var a = fresh()", "a"},
    {"var a = fresh(); let look = fn() -> i64 { a[0] }; ignore(look)", "a"},
    {"var r = Record(1, fresh())", "r.items"},
    {"var rows: array<array<i64>> = [fresh(), fresh()]", "rows[one]"},
    {"var rs = [Record(1, fresh()), Record(2, fresh())]", "rs[one].items"},
    {"let p = cell()", "(*p)"},
    {"let p = alloc<Record>(2); p[one] = Record(1, fresh())", "p[one].items"},
    {"", "(*shared)"},
    {"var s = Sheet([Record(1, fresh()), Record(2, fresh())], 0)", "s.rows[one].items"},
    {"let p = alloc<Sheet>(1); *p = Sheet([Record(1, fresh()), Record(2, fresh())], 0)",
     "(*p).rows[one].items"},
};

// `@` stands for the place.
constexpr std::string_view kChanges[] = {
    "@[i] = 7",
    "@ = set(@, i)",
    "var taken = @; if i >= 0 { taken[i] = 7 }; @ = taken",
    "var taken = @; for j in 0..i + 1 { taken[j] = 7 }; @ = taken",
};

constexpr std::string_view kGrowths[] = {
    "@ = push(@, 7)",
    "@ = add(@)",
    "@ = @ ++ [7]",
    "@ = push(push(pop(push(@, 1)), 7), 2); @ = pop(@)",
};

Outcome Finished(std::string_view body) {
  Module module = Load(absl::StrCat(R"(
    data Record { Record(id: i64, items: array<i64>) }
    data Sheet { Sheet(rows: array<Record>, edits: i64) }
    data Slot { Empty, Full(array<i64>) }
    lazy global shared: ptr<array<i64>> = cell()
    noinline fn fresh() -> array<i64> = iota(100)
    noinline fn cell() -> ptr<array<i64>> { let p = alloc<array<i64>>(1); *p = fresh(); p }
    noinline fn set(a: array<i64>, i: i64) -> array<i64> { var b = a; b[i] = 7; b }
    noinline fn add(a: array<i64>) -> array<i64> = push(a, 7)
    noinline fn ignore(look: fn() -> i64) { if look() < 0 { print("?") } }
    noinline fn test(one: i64) { )",
                                    body, " }\nfn main() { test(1) }"));
  EXPECT_EQ(Compile(module).message(), "") << body;
  const Outcome outcome = Interpret(module).value();
  EXPECT_EQ(outcome.counters.leaked, 0) << body;
  return outcome;
}

std::string Loop(const Home& home, std::string_view change) {
  return absl::StrCat("for i in 0..5 { ", absl::StrReplaceAll(change, {{"@", home.place}}), " }\n");
}

TEST(InPlace, NoHomeCopiesUnderAnyChange) {
  for (const Home& home : kHomes) {
    for (std::string_view change : kChanges) {
      const std::string body =
          absl::StrCat(home.setup, "\n", Loop(home, change), "print(", home.place, "[4])");
      const Outcome outcome = Finished(body);
      EXPECT_EQ(outcome.output, "7") << body;
      EXPECT_EQ(outcome.counters.copied_bytes, 0) << body;
    }
  }
}

TEST(InPlace, ASecondReferenceCostsOneCopyAndSeesNoChange) {
  for (const Home& home : kHomes) {
    for (std::string_view change : kChanges) {
      const std::string body =
          absl::StrCat(home.setup, "\nlet old = ", home.place, "\n", Loop(home, change), "print(",
                       home.place, "[4], old[4])");
      const Outcome outcome = Finished(body);
      EXPECT_EQ(outcome.output, "74") << body;
      EXPECT_EQ(outcome.counters.copied_bytes, 800) << body;
    }
  }
}

TEST(InPlace, APayloadIsUpdatedWhereverItsVariantLives) {
  for (const Home& home :
       {Home{"var s = Full(fresh())", "s"}, Home{"var s = [Empty, Full(fresh())]", "s[one]"},
        Home{"let s = alloc<Slot>(1); *s = Full(fresh())", "(*s)"}}) {
    const std::string body = absl::StrCat(
        home.setup, "\n", Loop(home, "match @ { Empty => {}, Full(a) => { @ = Full(set(a, i)) } }"),
        "match ", home.place, " { Empty => {}, Full(a) => print(a[4]) }");
    const Outcome outcome = Finished(body);
    EXPECT_EQ(outcome.output, "7") << body;
    EXPECT_EQ(outcome.counters.copied_bytes, 0) << body;
  }
}

TEST(InPlace, AssigningAFieldChangesOnlyThatVariable) {
  EXPECT_EQ(Finished(R"(var s = Sheet([Record(1, fresh())], 0); let old = s
    s.edits = 5; s.rows[0].id = s.edits + 1
    print(s.edits, s.rows[0].id, s.rows[0].items[3], old.edits, old.rows[0].id))")
                .output,
            "56301");
}

TEST(InPlace, EveryHomeGrowsWithoutACopyOrWithOneForASecondReference) {
  for (const Home& home : kHomes) {
    for (std::string_view change : kGrowths) {
      const std::string rest =
          absl::StrCat("\n", Loop(home, change), "print(", home.place, "[104])");
      const Outcome alone = Finished(absl::StrCat(home.setup, rest));
      EXPECT_EQ(alone.output, "7") << rest;
      EXPECT_EQ(alone.counters.copied_bytes, 0) << rest;
      const Outcome shared = Finished(
          absl::StrCat(home.setup, "\nlet old = ", home.place, rest, "; print(old[len(old) - 1])"));
      EXPECT_EQ(shared.output, "799") << rest;
      EXPECT_EQ(shared.counters.copied_bytes, 800) << rest;
    }
  }
}

TEST(InPlace, APayloadGrowsWhereverItsVariantLives) {
  const Outcome outcome = Finished(R"(let s = alloc<Slot>(1); *s = Full(fresh())
    for i in 0..5 { match *s { Empty => {}, Full(a) => { *s = Full(push(a, i)) } } }
    match *s { Empty => {}, Full(a) => print(a[104]) })");
  EXPECT_EQ(outcome.output, "4");
  EXPECT_EQ(outcome.counters.copied_bytes, 0);
}

TEST(InPlace, PushingTakesFewAllocationsAndWorksOnRowsAndViews) {
  const Outcome many =
      Finished("var a = iota(0); for i in 0..1000 { a = push(a, i) }; print(a[999])");
  EXPECT_EQ(many.output, "999");
  EXPECT_LE(many.counters.allocations, 12);
  EXPECT_EQ(Finished(R"(let m = push(transpose(fill(2, 3, one)), [8, 9]); let v = fresh()
    let w = push(v[1..3], 0); print(len(m), m[3, 1], m[2, 0], len(pop(m)), " ", w[1], w[2], v[3]))")
                .output,
            "4913 203");
}

TEST(InPlace, ASwapThroughTheOldValueAndALookAtItsLengthCopyNothing) {
  const Outcome outcome =
      Finished(R"(let old = fresh(); var a = old; a[one] = old[2]; a[2] = old[one]
    a = push(a, 0); print(a[1], a[2], len(old)))");
  EXPECT_EQ(outcome.output, "21100");
  EXPECT_EQ(outcome.counters.copied_bytes, 0);
}

}  // namespace
}  // namespace reclaim
