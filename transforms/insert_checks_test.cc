#include "reclaim/transforms/insert_checks.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

std::string TrapOf(std::string_view body) {
  return Try({}, {InsertChecksPass()},
             absl::StrCat("fn main() { let p = alloc<i64>(2)\n", body, " }"))
      .outcome.message;
}

TEST(InsertChecks, TurnsEachMistakeIntoATrap) {
  EXPECT_EQ(TrapOf("p[2] = 1"), "access out of bounds");
  EXPECT_EQ(TrapOf("p[0] = 1; println(p[1])"), "read of memory that was never written");
  EXPECT_EQ(TrapOf("free(p); *p = 1"), "use after free");
  EXPECT_EQ(TrapOf("free(p); free(p)"), "double free");
  EXPECT_EQ(TrapOf("free(p + 1)"), "free of a pointer into the middle of a block");
  EXPECT_EQ(TrapOf("var x: i64\nprintln(x)"), "`x` is read before it is set");
}

TEST(InsertChecks, LeavesRightProgramsRunning) {
  EXPECT_EQ(TrapOf("let far = p + 100; far[-99] = 1; var x: i64\nif p[1] == 1 { x = 2 }; "
                   "println(x); free(far - 100)"),
            "");
}

constexpr std::string_view kAnyPrelude = R"(data Color { Red, Green }
  data Pair { Pair(a: i64, b: i64) }
  fn first(a: any, b: any) -> any = a
)";

TEST(InsertChecks, OnlyTheTypeThatWentIntoAnyComesOut) {
  constexpr std::pair<const char*, const char*> kValues[] = {{"0", "i64"},
                                                             {"0 as u64", "u64"},
                                                             {"0 as i32", "i32"},
                                                             {"0.0", "f64"},
                                                             {"false", "bool"},
                                                             {"\"\"", "str"},
                                                             {"Red", "Color"},
                                                             {"Nil", "List"},
                                                             {"Pair(1, 2)", "Pair"},
                                                             {"[1]", "array<i64>"},
                                                             {"[[1]]", "array<i64, 2>"},
                                                             {"alloc<i64>(1)", "ptr<i64>"},
                                                             {"fn() {}", "fn()"},
                                                             {"first", "fn(any, any) -> any"},
                                                             {"partial(first)", ""}};
  for (const auto& [value, own] : kValues) {
    for (const auto& [other, type] : kValues) {
      if (*type == 0) continue;
      const Module module = Load(
          absl::StrCat(kAnyPrelude, "fn main() { let _ = ((", value, ") as any) as ", type, " }"),
          {InsertChecksPass()});
      EXPECT_EQ(Interpret(module).value().message,
                value == other ? "" : absl::StrCat("the `any` is not of type ", type))
          << own;
    }
  }
}

TEST(InsertChecks, LooksBeforeItMatchesReadsOrAppliesAnAny) {
  const auto outcome = [](std::string_view body) {
    const Module module = Load(absl::StrCat(kAnyPrelude, R"(
      fn head(%x: any) -> i64 { ^0: %h: i64 = field Cons.0 %x
        return %h }
      fn only_nil(%x: any) { ^0: match %x, Nil: ^1
        ^1: return }
      fn main() { )",
                                            body, " }"),
                               {InsertChecksPass()});
    const Outcome run = Interpret(module).value();
    EXPECT_NE(run.kind, Outcome::Kind::kFaulted) << body;
    return run.output + run.message;
  };
  EXPECT_EQ(outcome("print(head(Cons(4, Nil))); only_nil(Nil)"), "4");
  EXPECT_EQ(outcome("print(head(Pair(1, 2)))"), "the `any` is not of type List");
  EXPECT_EQ(outcome("print(head(Nil))"), "the `any` has another constructor");
  EXPECT_EQ(outcome("only_nil(0)"), "the `any` is not of type List");
  EXPECT_EQ(outcome("only_nil(Cons(1, Nil))"), "the `any` has another constructor");
  EXPECT_EQ(outcome("print(match Red as any { Nil => 1, _ => 2 })"), "2");
  EXPECT_EQ(outcome("print(partial(first)(partial(first), 0, 7, 8) as i64)"), "7");
  EXPECT_EQ(outcome("let _ = partial(first)(1, 2, 3)"), "the `any` is no partial application");
  EXPECT_EQ(outcome("let _ = (first as any)(1)"), "the `any` is no partial application");
}

}  // namespace

}  // namespace reclaim
