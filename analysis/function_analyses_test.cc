#include "reclaim/analysis/function_analyses.h"

#include "gtest/gtest.h"
#include "reclaim/ir/edit.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(FunctionAnalyses, KeepsItsAnswersUntilTheyAreInvalidated) {
  Module module = Load("fn f(n: i64) { for i in 0..n { print(i) } }", Closed());
  Function& fn = module[module.FindFunction("f")];
  FunctionAnalyses analyses(fn);
  const BlockId header = fn.Edges(Function::kEntry)[0].target;
  EXPECT_TRUE(analyses.loops().IsHeader(header.index));
  EXPECT_TRUE(analyses.ComputeLiveness().IsLiveIn(header.index, fn.params()[0].index));

  const BlockId middle = SplitEdge(fn, Function::kEntry, 0);
  EXPECT_EQ(analyses.flow().size(), fn.num_blocks() - 1);
  analyses.Invalidate();
  EXPECT_EQ(analyses.dominance().ImmediateDominator(header.index), middle.index);
}

}  // namespace
}  // namespace reclaim
