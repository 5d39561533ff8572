#include "reclaim/transforms/peel_base_cases.h"

#include <string_view>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Trial Peeled(std::string_view functions, std::string_view use) {
  return Try(Explicit(), {PeelBaseCasesPass()},
             absl::StrCat(functions, "\nfn main() { println(", use, ") }"));
}

TEST(PeelBaseCases, TestsBeforeEachRecursiveCallWhicheverArmEnds) {
  for (const char* f : {"fn f(n: i64) -> i64 = if n < 2 { n } else { f(n - 1) + f(n - 2) }",
                        "fn f(n: i64) -> i64 = if n >= 2 { f(n - 1) + f(n - 2) } else { n }"}) {
    const Trial trial = Peeled(f, "f(10)");
    EXPECT_EQ(trial["calls_peeled"], 2) << f;
    EXPECT_EQ(trial.Count("branch ", "f"), 3) << trial.ir;
    EXPECT_EQ(trial.Count("branch ", "main"), 0);
    EXPECT_EQ(trial.outcome.output, "55\n");
  }
}

TEST(PeelBaseCases, OneCallInALoopBranchesToo) {
  const Trial trial = Peeled(R"(fn f(n: i64) -> i64 = if n == 0 { 1 } else { g(n) }
    fn g(n: i64) -> i64 { var ways = 0; for i in 0..n { ways = ways + f(i) }; ways })",
                             "f(5)");
  EXPECT_EQ(trial["calls_peeled"], 1);
  EXPECT_EQ(trial.outcome.output, "16\n");
}

TEST(PeelBaseCases, ReleasesAndHandsBackWhatTheCalleeWould) {
  const Trial trial = Peeled(R"(fn f(a: array<i64>, spare: str) -> array<i64> =
    if len(a) == 1 { a } else { f(a[len(a) / 2..len(a)], spare) ++ f(a[0..len(a) / 2], spare ++ "x") })",
                             R"(f([1, 2, 3], "")[0])");
  EXPECT_EQ(trial["calls_peeled"], 2);
  EXPECT_EQ(trial.outcome.output, "3\n");
}

TEST(PeelBaseCases, LeavesAChainAndABaseCaseThatDoesWork) {
  for (const char* f :
       {"fn f(n: i64) -> i64 = if n < 2 { n } else if n < 4 { f(1) + 1 } else { f(3) * 2 }",
        "fn f(n: i64) -> i64 { print(n); if n < 2 { n } else { f(n - 1) + f(n - 2) } }",
        "fn f(n: i64) -> i64 = if n < 2 { print(n); n } else { f(n - 1) + f(n - 2) }",
        "fn f(n: i64) -> i64 = if n < 2 { 9 / (n + 1) } else { f(n - 1) + f(n - 2) }",
        "noinline fn f(n: i64) -> i64 = if n < 2 { n } else { f(n - 1) + f(n - 2) }"})
    EXPECT_EQ(Peeled(f, "f(4)")["calls_peeled"], 0) << f;
}

}  // namespace
}  // namespace reclaim
