#include "reclaim/transforms/strip_frees.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(StripFrees, RemovesFreesAndNothingElse) {
  const Trial trial = Try({}, {StripFreesPass()},
                          "fn main() { let p = alloc<i64>(1); *p = 3; println(*p); free(p) }");
  EXPECT_EQ(trial["frees_removed"], 1);
  EXPECT_EQ(trial.outcome.output, "3\n");
  EXPECT_EQ(Try({}, {StripFreesPass()}, "fn main() { let p = alloc<i64>(1) }")["frees_removed"], 0);
}

TEST(StripFrees, MendsAUseAfterFree) {
  EXPECT_EQ(Try({}, {StripFreesPass()},
                "fn main() { let p = alloc<i64>(1); *p = 3; free(p); println(*p) }")
                .outcome.output,
            "3\n");
}

}  // namespace

}  // namespace reclaim
