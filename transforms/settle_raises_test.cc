#include "reclaim/transforms/settle_raises.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Trial Settled(std::string_view text) {
  return Try(Closed(), {SettleRaisesPass()},
             absl::StrCat(R"(
    fn calm(n: i64) -> i64 = n + 1
    fn risky(n: i64) -> i64 = if n < 0 { raise(n) } else { n }
    fn guarded(n: i64) -> i64 = try { risky(n) } catch e { 0 }
    fn hands_on(n: i64) -> i64 = risky(n)
    )",
                          text));
}

int TestsAfter(std::string_view call) {
  return Settled(absl::StrCat("fn f(n: i64) -> i64 = 1 + ", call,
                              "\nfn main() { println(try { f(-1) } catch e { 7 }) }"))
      .Count("= raising", "f");
}

TEST(SettleRaises, DropsTheTestAfterWhatCannotRaise) {
  EXPECT_EQ(TestsAfter("calm(n)"), 0);
  EXPECT_EQ(TestsAfter("guarded(n)"), 0);
}

TEST(SettleRaises, KeepsTheTestAfterWhatCanAlsoThroughATailCall) {
  EXPECT_EQ(TestsAfter("risky(n)"), 1);
  EXPECT_EQ(TestsAfter("hands_on(n)"), 1);
}

TEST(SettleRaises, JudgesAClosureByItsType) {
  const Trial trial = Settled(R"(
    fn numbers(f: fn(i64) -> i64) -> i64 = 1 + f(-1)
    fn texts(f: fn(str) -> i64) -> i64 = 1 + f("ab")
    fn main() { println(try { numbers(risky) } catch e { 9 }, texts(fn(s: str) -> i64 { len(s) })) })");
  EXPECT_EQ(trial.Count("= raising", "numbers"), 1);
  EXPECT_EQ(trial.Count("= raising", "texts"), 0);
  EXPECT_EQ(trial.outcome.output, "93\n");
}

TEST(SettleRaises, PassesAKnownAnswerIntoABlock) {
  const Trial trial = Settled(R"(
    fn f(n: i64) -> i64 {
    ^entry:
      %zero: i64 = const 0
      %is_bad: bool = lt %n, %zero
      branch %is_bad, ^bad, ^join
    ^bad:
      %e: any = box %n
      raise "" %e
      jump ^join
    ^join:
      %failed: bool = raising
      branch %failed, ^handle, ^done
    ^handle:
      %caught: any = catch
      return %zero
    ^done:
      return %n
    }
    fn main() { println(f(-4), f(4)) })");
  EXPECT_EQ(trial["tests_moved"], 1);
  EXPECT_EQ(trial.Count("= raising", "f"), 0);
  EXPECT_EQ(trial.outcome.output, "04\n");
}

}  // namespace
}  // namespace reclaim
