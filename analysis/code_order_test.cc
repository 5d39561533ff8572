#include "reclaim/analysis/code_order.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

class CodeOrderTest : public testing::Test {
 protected:
  InstId At(const char* name) { return fn_[ValueNamed(module_, "f", name)].inst; }

  Module module_ = Load(R"(fn f(n: i64) {
    let a = n + n; let b = a + a
    if n > 0 { let rare = n * n }
    for i in 0..n { let inside = i * i }
    let last = b + b })",
                        Closed());
  Function& fn_ = module_[module_.FindFunction("f")];
  FunctionAnalyses analyses_{fn_};
  CodeOrder order_{fn_, analyses_};
};

TEST_F(CodeOrderTest, OnlyWhatRunsOnEveryPathPrecedes) {
  EXPECT_TRUE(order_.Precedes(At("a"), At("b")) && order_.Precedes(At("b"), At("rare")));
  EXPECT_FALSE(order_.Precedes(At("b"), At("a")) || order_.Precedes(At("rare"), At("last")));
}

TEST_F(CodeOrderTest, ARegionHasAllThatMayRunBetweenTwoPlacesOfOneLoop) {
  EXPECT_THAT(order_.Between(At("b"), At("last")).value(),
              testing::IsSupersetOf({At("b"), At("rare"), At("inside")}));
  EXPECT_FALSE(order_.Between(At("a"), At("rare")));
  EXPECT_FALSE(order_.Between(At("a"), At("inside")));
}

TEST_F(CodeOrderTest, ASpentAllowanceFindsNothingAndSaysSo) {
  Remarks remarks;
  order_.RemarkOnLimits(&remarks);
  EXPECT_TRUE(remarks.empty());
  EXPECT_FALSE(order_.Spend(1'000'000));
  EXPECT_FALSE(order_.Between(At("a"), At("last")));
  order_.RemarkOnLimits(&remarks);
  EXPECT_EQ(remarks.size(), 1);
}

}  // namespace
}  // namespace reclaim
