#include "reclaim/backends/interpreter/interpreter.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

Outcome RunMain(std::string_view body) {
  return Interpret(Load(absl::StrCat("fn main() {\n", body, "\n}"))).value();
}

// `;` separates the lines of `body`.
Outcome RunExplicit(std::string_view body) {
  return Interpret(
             Load(absl::StrCat("stage explicit\nfn main() {\n^entry:\n%one: i64 = const 1\n%nil: "
                               "List = construct Nil\n%xs: List = construct Cons %one, %nil\n",
                               absl::StrReplaceAll(body, {{";", "\n"}}), "\nreturn\n}")))
      .value();
}

TEST(Interpreter, ArithmeticWrapsAndSaturates) {
  EXPECT_EQ(RunMain(R"(let least = -9223372036854775808
    println(least / -1, " ", -7 / 2, " ", -7 % 2, " ", 300 as u8, " ", 1e30 as i32, " ", 1 << 65, " ", 0.1 + 0.2, " ", 233 as char))")
                .output,
            "-9223372036854775808 -3 -1 44 2147483647 2 0.30000000000000004 é\n");
}

TEST(Interpreter, CallingABorrowedClosureCountsAsInEmittedCode) {
  const Outcome outcome = Interpret(Load(R"(stage explicit
    fn first(%k: i64, %x: i64) -> i64 {
    ^entry:
      return %k
    }
    fn main() {
    ^entry:
      %k: i64 = const 1
      %f: fn(i64) -> i64 = closure @first %k
      %r: i64 = apply[borrow] %f, %k
      release %f
      return
    })"))
                              .value();
  EXPECT_EQ(outcome.counters.retains, 1);
  EXPECT_EQ(outcome.counters.releases, 2);
  EXPECT_EQ(outcome.counters.leaked, 0);
}

TEST(Interpreter, ATrapKeepsTheOutputSoFar) {
  const Outcome outcome = RunMain("print(1)\nprint(1 / 0)");
  EXPECT_EQ(outcome.output, "1");
  EXPECT_EQ(outcome.exit_status, 2);
  EXPECT_EQ(outcome.location.line, 3U);
}

TEST(Interpreter, ArraysAreValuesAndAreChecked) {
  EXPECT_EQ(RunMain("var a = [[1, 2], [3, 4]]; let old = a; a[0][1] = 9; a[.., 0] = [7, 8]; "
                    "println(old[0, 1], transpose(a)[1, 0], a[1, 0], (old[1] ++ a[0])[2])")
                .output,
            "2987\n");
  EXPECT_EQ(
      RunMain(
          "var a: array<array<i64>> = [iota(1), iota(3)]; a[1][2] = 5; println(a[1][2], len(a[0]))")
          .output,
      "51\n");
  EXPECT_EQ(RunMain("println(iota(3)[2..1][0])").message, "index out of bounds");
  EXPECT_EQ(RunMain("var a = iota(3); a[..2] = iota(3)").message, "the shapes differ");
  EXPECT_EQ(RunMain("println(len(iota(-1)))").message, "the size of an array is negative");
  EXPECT_EQ(RunMain("println(len(fill(1 << 40, 1 << 40, 0)))").message, "out of memory");
}

TEST(Interpreter, CatchesEachMistakeOfMemoryManagement) {
  EXPECT_EQ(RunExplicit("release %xs").counters.leaked, 0);
  EXPECT_EQ(RunExplicit("").counters.leaked, 1);
  EXPECT_EQ(RunExplicit("release %xs; release %xs").message, "use after free");
  EXPECT_EQ(RunExplicit(
                "release %xs; %again: List = construct Cons %one, %nil; %h: i64 = field Cons.0 %xs")
                .message,
            "use after free");
  EXPECT_EQ(RunExplicit("%y: List = retain %xs; take[unique] Cons() %xs").message,
            "an object that was declared unique is shared");
}

TEST(Interpreter, CountsExactly) {
  EXPECT_EQ(
      RunExplicit("%y: List = retain %xs; release %y; %c: token<Cons> = take Cons() %xs; %z: List "
                  "= construct[reuse] Cons %one, %nil, %c; release %z")
          .counters.ToJson(),
      R"({"allocations":1,"frees":1,"leaked":0,"peak_bytes":24,"retains":1,"releases":2,"reuses":1,"copied_bytes":0})");
}

TEST(Interpreter, RunsADestructorAfterTheLastUseAndBeforeTheNextEffect) {
  const Module module = Load(R"(opaque File destructor "close"
    extern fn open() -> File
    extern fn write(file: borrowed File)
    fn main() { let file = open(); write(file); print("next") })",
                             Explicit());
  const auto host = [](std::string_view name, absl::Span<const ForeignValue>, std::string& output) {
    absl::StrAppend(&output, name, " ");
    return ForeignValue{1};
  };
  EXPECT_EQ(Interpret(module, {.foreign = host}).value().output, "open write close next");
  EXPECT_THAT(Interpret(module).status().message(), HasSubstr("cannot call the C function `open`"));
}

TEST(Interpreter, EvaluatesEachGlobalOnce) {
  EXPECT_EQ(Interpret(Load(R"(fn loud(n: i64) -> i64 { print(n); n }
    lazy global late: i64 = loud(2); lazy global never: i64 = loud(9); global early: i64 = loud(1)
    fn main() { print("-"); print(late + late + early) })"))
                .value()
                .output,
            "1-25");
}

TEST(Interpreter, RunningOutOfMemoryIsATrap) {
  const auto exhaust = [](std::string_view, absl::Span<const ForeignValue>,
                          std::string&) -> ForeignValue { throw std::bad_alloc(); };
  const Outcome outcome = Interpret(Load("extern fn exhaust()\nfn main() { print(1); exhaust() }"),
                                    {.foreign = exhaust})
                              .value();
  EXPECT_EQ(outcome.kind, Outcome::Kind::kTrapped);
  EXPECT_EQ(outcome.exit_status, 2);
  EXPECT_EQ(outcome.output, "1");
  EXPECT_EQ(outcome.message, "out of memory");
}

}  // namespace

}  // namespace reclaim
