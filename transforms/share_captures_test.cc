#include "reclaim/transforms/share_captures.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/convert_closures.h"

namespace reclaim {
namespace {

Trial Shared(std::string_view body, std::string_view before = "") {
  return Try({}, {ShareCapturesPass(), ConvertClosuresPass()},
             absl::StrCat(before, "\nfn main() {\n", body, "\n}"));
}

size_t MostParams(const Trial& trial) {
  size_t most = 0;
  for (FuncId id : trial.module.functions())
    most = std::max(most, trial.module[id].params().size());
  return most;
}

// Each function captures a value of its own, and calls the one before.
std::string Chain(int length) {
  std::string body = "fn f0(x: i64) -> i64 = x\n";
  for (int i = 0; i < length; ++i)
    absl::SubstituteAndAppend(
        &body, "let c$0 = to_string($0)\nfn f$1(x: i64) -> i64 = f$0(x + len(c$0))\n", i, i + 1);
  return absl::StrCat(body, "print(f", length, "(0))");
}

TEST(ShareCaptures, CallsThroughClosuresAlongAChain) {
  const Trial trial = Shared(Chain(100));
  EXPECT_EQ(trial.outcome.output, "190");
  EXPECT_LE(MostParams(trial), 8);
  EXPECT_GT(trial.Count("tail_apply"), 10);
}

TEST(ShareCaptures, GivesARingOneRecordThatInnerFunctionsAndVariablesUseToo) {
  std::string body = absl::StrCat(Repeated(40, "var c# = #\n"));
  for (int i = 0; i < 40; ++i)
    absl::SubstituteAndAppend(
        &body,
        "fn f$0(n: i64) { let add = fn() { c$0 = c$0 + n }; add(); if n > 0 { f$1(n - 1) } }\n", i,
        (i + 1) % 40);
  const Trial trial = Shared(body + "f0(45); print(c1)");
  EXPECT_EQ(trial.outcome.output, "49");
  EXPECT_LE(MostParams(trial), 2);
}

TEST(ShareCaptures, SortsFunctionsThatAreDefinedTogether) {
  std::string body = Repeated(40, "let c# = to_string(#)\n");
  for (int i = 0; i < 40; ++i)
    absl::SubstituteAndAppend(&body, "fn f$0() -> i64 = len(c$0) + f$1()\n", i, i + 1);
  const Trial trial = Shared(body + "fn f40() -> i64 = 0\nprint(f0())");
  EXPECT_EQ(trial.outcome.output, "70");
  EXPECT_LE(MostParams(trial), 7);
}

TEST(ShareCaptures, LeavesFewFunctionsAndModulesWithDestructorsOrGuarantees) {
  EXPECT_EQ(MostParams(Shared(Chain(31))), 32);
  EXPECT_EQ(MostParams(Shared(Chain(40), "no_alloc fn plain() {}")), 41);
  EXPECT_EQ(MostParams(Shared(Chain(40), R"(opaque File destructor "fclose")")), 41);
}

}  // namespace
}  // namespace reclaim
