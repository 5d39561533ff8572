#include "reclaim/analysis/bounds.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

// Whether the last `index` is proved to be in bounds.
bool IsProved(std::string_view body) {
  const Module module =
      Load(absl::StrCat("fn f(a: array<i64>, n: i64) {\n", body, "}"), Closed() + Straighten());
  const Function& fn = module[FuncId(0)];
  FunctionAnalyses analyses(fn);
  const Bounds bounds(module, fn, analyses);
  bool proved = false;
  for (uint32_t node : analyses.flow().reverse_postorder()) {
    for (InstId id : fn[BlockId(node)].insts)
      proved = fn[id].op == Opcode::kIndex ? bounds.IsInBounds(fn[id], bounds.Before(id)) : proved;
  }
  return proved;
}

TEST(Bounds, ProveIndicesFromLoopsBranchesAndDivisions) {
  EXPECT_TRUE(IsProved("for i in 0..len(a) { print(a[i]) }"));
  EXPECT_TRUE(IsProved("for i in 1..len(a) - 1 { print(a[i - 1]) }"));
  EXPECT_TRUE(IsProved("var i = len(a) - 1\nwhile i >= 0 { print(a[i]); i = i - 1 }"));
  EXPECT_TRUE(IsProved("for i in 0..len(a) { print(a[(i + 1) % len(a)]) }"));
  EXPECT_TRUE(IsProved("if len(a) != 0 { print(a[len(a) / 2]) }"));
  EXPECT_TRUE(IsProved("print(a[n]); print(a[n / 2])"));
}

TEST(Bounds, ProveNothingThatIsFalseOrCouldWrap) {
  EXPECT_FALSE(IsProved("for i in 0..len(a) { print(a[i + 1]) }"));
  EXPECT_FALSE(IsProved("for i in n..len(a) { print(a[i]) }"));
  EXPECT_FALSE(IsProved("print(a[len(a) / 2])"));
  EXPECT_FALSE(IsProved("if n >= 0 && n + 1 <= len(a) { print(a[n]) }"));
  EXPECT_FALSE(IsProved("if len(a) > 0 { print(a[n % len(a)]) }"));
}

}  // namespace

}  // namespace reclaim
