#include "reclaim/transforms/free_statically.h"

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

constexpr std::string_view kMake =
    "fn make(x: i64) -> ptr<i64> { let p = alloc<i64>(10); p[0] = x; p[1] = x; p }\n";

Trial Freed(std::string_view text) {
  return Try(Buffered(), {FreeStaticallyPass()}, absl::StrCat(kMake, text));
}

// Returns the peak, in blocks.
int64_t ExpectStatic(std::string_view text) {
  const Trial trial = Freed(text);
  EXPECT_EQ(trial.outcome.counters.retains + trial.outcome.counters.releases, 0) << trial.ir;
  EXPECT_GT(trial.outcome.counters.frees, 0);
  return trial.outcome.counters.peak_bytes / 80;
}

TEST(FreeStatically, FreesAtTheLastUseOfAnyPointerIntoTheBlock) {
  EXPECT_EQ(
      ExpectStatic("fn main() { let p = make(1); let q = p + 1; println(*q); println(*make(2)) }"),
      1);
  EXPECT_EQ(
      ExpectStatic("fn main() { let p = make(1); let q = p + 1; println(*make(2)); println(*q) }"),
      2);
}

TEST(FreeStatically, FreesOncePerIterationAndThroughLoopCarriedBuffers) {
  EXPECT_EQ(
      ExpectStatic(
          "fn main() { for i in 0..9 { let p = make(i); if i == 3 { continue }; println(*p) } }"),
      1);
  EXPECT_EQ(ExpectStatic("fn main() { var a = make(0); var b = make(1); for _ in 0..9 { let c = "
                         "make(*a + *b); a = b; b = c }; println(*a) }"),
            2);
  EXPECT_EQ(
      ExpectStatic("fn main() { var at = make(3); for _ in 0..2 { println(*at); at = at + 1 } }"),
      1);
}

TEST(FreeStatically, SplitsOnlyTheEdgesOnWhichABlockDies) {
  const Trial trial = Freed(
      "fn f(n: i64) { let p = make(n); if n > 0 { println(*p) }; println(n) }; fn main() { f(0); "
      "f(1) }");
  EXPECT_EQ(trial["edges_split"], 1);
  EXPECT_EQ(trial["frees_added"], 2);
}

TEST(FreeStatically, FollowsConsumedParametersAndBorrowedResults) {
  EXPECT_EQ(ExpectStatic("fn renew(p: ptr<i64>) -> ptr<i64> = if *p % 2 == 0 { p } else { make(*p "
                         "+ 1) }; fn main() { println(*renew(renew(make(1)))) }"),
            1);
  ExpectStatic(
      "fn next(p: ptr<i64>) -> ptr<i64> = p + 1; fn main() { let p = make(4); println(*next(p), "
      "*p) }");
  ExpectStatic(
      "fn same(p: ptr<i64>) -> ptr<i64> = p; fn f() -> ptr<i64> = same(make(1)); fn main() { "
      "println(*f()) }");
}

TEST(FreeStatically, KeepsTheInputsFreesAndSuppliesTheMissingOnes) {
  EXPECT_EQ(Freed("fn done(p: ptr<i64>) { free(p) }; fn main() { done(make(1)) }")["frees_added"],
            0);
  EXPECT_EQ(
      Freed("fn f(n: i64) { let p = make(n); if n > 0 { free(p) } }; fn main() { f(0); f(1) }")
          ["frees_added"],
      1);
}

TEST(FreeStatically, LeavesToCountingWhatHasNoSingleOwnerAndSaysWhy) {
  const std::pair<const char*, const char*> cases[] = {
      {"fn main() { let m = alloc<ptr<i64>>(1); *m = make(1); println(**m) }", "stored in memory"},
      {"fn pick(a: ptr<i64>, b: ptr<i64>) -> ptr<i64> = if *a > 0 { a } else { b }\n"
       "fn main() { let a = make(1); println(*pick(a, make(2)), *a) }",
       "still needed"},
      {"fn inner() -> ptr<i64> = make(1) + 1; fn main() { println(*inner()) }", "is returned here"},
      {"fn main() { let p = make(1); free(p); println(*p) }", "is freed here"}};
  for (const auto& [text, reason] : cases) {
    const Trial trial = Freed(text);
    ASSERT_EQ(trial.remarks[0].message, "counted") << text;
    EXPECT_THAT(trial.remarks[0].notes[0].message, HasSubstr(reason));
  }
}

TEST(FreeStatically, ARerunChangesNothing) {
  EXPECT_EQ(Try(Buffered() + FreeStaticallyPass(), {FreeStaticallyPass()},
                absl::StrCat(kMake, "fn main() { println(*make(1)) }"))["frees_added"],
            0);
}

}  // namespace

}  // namespace reclaim
