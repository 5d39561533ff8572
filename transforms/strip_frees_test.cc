#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(StripFrees, RemovesFreesAndNothingElse) {
  const Trial trial =
      Try("", "strip-frees", "fn main() { let p = alloc<i64>(1); *p = 3; println(*p); free(p) }");
  EXPECT_EQ(trial["frees_removed"], 1);
  EXPECT_EQ(trial.outcome.output, "3\n");
  EXPECT_EQ(Try("", "strip-frees", "fn main() { let p = alloc<i64>(1) }")["frees_removed"], 0);
}

}  // namespace

}  // namespace reclaim
