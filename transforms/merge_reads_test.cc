#include "reclaim/transforms/merge_reads.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Trial Merged(std::string_view body, std::string_view prelude = "") {
  return Try(Closed() + Straighten(), {MergeReadsPass()},
             absl::StrCat(prelude, R"(
    fn cell() -> ptr<array<i64>> { let p = alloc<array<i64>>(1); *p = iota(3); p }
    lazy global shared: ptr<array<i64>> = cell()
    fn grow(q: ptr<array<i64>>) { *q = iota(len(*q) + 1) }
    fn f(p: ptr<array<i64>>, q: ptr<array<i64>>, count: ptr<i64>, m: array<array<i64>>, i: i64) { )",
                          body, R"( }
    fn main() { let p = cell(); f(p, p, alloc<i64>(1), [iota(1), iota(2)], 1) })"));
}

TEST(MergeReads, ReadsACellOnceAcrossBranchesLoopsAndOtherStores) {
  const Trial trial = Merged(
      "print(len(*p)); *count = 1; for _ in 0..2 { if i > 0 { print(len(*p)) } }; print(len(*p))");
  EXPECT_EQ(trial.Count("load", "f"), 1);
  EXPECT_EQ(trial.outcome.output, "3333");
}

TEST(MergeReads, ReadsAnElementAndAGlobalOnce) {
  EXPECT_EQ(Merged("print(len(m[i])); grow(p); print(len(m[i]))").Count("index", "f"), 1);
  const Trial trial = Merged("print(len(*shared), len(*shared))");
  EXPECT_EQ(trial.Count("global", "f"), 1);
  EXPECT_EQ(trial.Count("load", "f"), 1);
}

TEST(MergeReads, LeavesAReadThatMayDiffer) {
  for (const char* body :
       {"print(len(*p)); *q = iota(5); print(len(*p))",
        "print(len(*p)); if i > 0 { grow(q) }; print(len(*p))",
        "print(len(*p)); for _ in 0..2 { print(len(*p)); grow(q) }",
        "if i > 1 { print(len(*p)) }; print(len(*p))", "print(len(m[i]), len(m[i - 1]))"})
    EXPECT_EQ(Merged(body)["reads_merged"], 0) << body;
  EXPECT_EQ(Merged("print(len(*p), len(*p))", "target threads\n")["reads_merged"], 0);
}

}  // namespace
}  // namespace reclaim
