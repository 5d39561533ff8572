#include "reclaim/analysis/call_graph.h"

#include "gtest/gtest.h"
#include "reclaim/analysis/internal/tail_groups.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

constexpr char kProgram[] = R"(
  fn even(n: i64) -> bool = n == 0 || odd(n - 1)
  fn odd(n: i64) -> bool = if n == 0 { false } else { even(n - 1) }
  fn ping(n: i64) -> i64 = if n == 0 { 0 } else { pong(n - 1) }
  fn pong(n: i64) -> i64 = ping(n)
  fn leaf() {}
  fn main() { println(even(4)); let f = leaf; f() })";

TEST(CallGraph, FindsRecursionAndWhoCanBeCalledFromElsewhere) {
  const Module module = Load(kProgram);
  const CallGraph calls(module);
  const FuncId even = module.FindFunction("even"), leaf = module.FindFunction("leaf");
  EXPECT_TRUE(calls.InSameComponent(even, module.FindFunction("odd")));
  EXPECT_FALSE(calls.IsRecursive(module.main));
  EXPECT_EQ(calls.CallSites(even).size(), 2U);
  for (FuncId callee : module.functions()) {
    for (const CallGraph::Site& site : calls.CallSites(callee))
      EXPECT_EQ(module[site.caller][site.inst].function(), callee);
  }
  EXPECT_TRUE(calls.IsPrivate(even));
  EXPECT_FALSE(calls.IsPrivate(leaf));
  EXPECT_LT(calls.components().Of(even.index), calls.components().Of(module.main.index));
}

TEST(TailGroups, HoldOnlyCyclesOfTailCalls) {
  const Module module = Load(kProgram);
  const TailGroups tails(module);
  EXPECT_EQ(tails.GroupOf(module.FindFunction("ping")), tails.GroupOf(module.FindFunction("pong")));
  EXPECT_NE(tails.GroupOf(module.FindFunction("even")), tails.GroupOf(module.FindFunction("odd")));
}

}  // namespace

}  // namespace reclaim
