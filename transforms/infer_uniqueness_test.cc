#include "reclaim/transforms/infer_uniqueness.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/specialize_drops.h"

namespace reclaim {
namespace {

Trial Inferred(std::string_view text) {
  return Try(Explicit() + SpecializeDropsPass(), {InferUniquenessPass()},
             absl::StrCat(R"(fn one(x: i64) -> List = Cons(x, Nil)
    fn rest(xs: List) -> List = match xs { Nil => Nil, Cons(_, more) => more }
    fn show(xs: List) { match xs { Nil => println(), Cons(x, _) => println(x) } })",
                          "\n", text));
}

TEST(InferUniqueness, ATypeThatIsNeverSharedLosesItsCount) {
  const Trial trial = Inferred("fn main() { show(rest(Cons(1, one(2)))) }");
  EXPECT_EQ(trial.Count("unique data List"), 1);
  EXPECT_EQ(trial.outcome.counters.peak_bytes, 2 * 16);
}

TEST(InferUniqueness, ANewValueIsUniqueAcrossCallsThoughOthersOfItsTypeAreShared) {
  const Trial trial =
      Inferred("fn main() { let xs = one(1); show(xs); show(xs); show(rest(one(2))) }");
  EXPECT_EQ(trial["types_without_count"], 0);
  EXPECT_EQ(trial.Count(R"(take\[unique\])", "rest"), 1);
}

TEST(InferUniqueness, OneCallerThatSharesKeepsTheTest) {
  EXPECT_EQ(Inferred("fn main() { let xs = one(1); show(rest(xs)); show(xs); show(rest(one(2))) }")
                ["tests_removed"],
            0);
}

}  // namespace

}  // namespace reclaim
