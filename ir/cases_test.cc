#include "reclaim/ir/cases.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(Cases, AnElseEdgeHasAKeyOnlyIfOneConstructorIsLeft) {
  const Module module = Load(R"(
    data Light { Red, Amber, Green }
    fn two(l: Light) -> i64 = match l { Red => 0, Green => 1, _ => 2 }
    fn one(l: Light) -> i64 = match l { Red => 0, _ => 2 })");
  const Function &two = module[module.FindFunction("two")],
                 &one = module[module.FindFunction("one")];
  const uint64_t amber = module.DataOf(two.TypeOf(two.params()[0])).ctors[1].index;
  const Inst& test = two.Terminator(Function::kEntry);
  EXPECT_EQ(KeyOnEdge(module, two, test, 2), amber);
  EXPECT_EQ(EdgeForKey(test, amber), 2);
  EXPECT_EQ(EdgeForKey(test, test.edges[1].key), 1);
  EXPECT_EQ(KeyOnEdge(module, one, one.Terminator(Function::kEntry), 1), std::nullopt);
}

TEST(Cases, ABranchTakesItsFirstEdgeForTrue) {
  const Module module = Load("fn f(c: bool) -> i64 = if true { 1 } else { 2 }");
  const Function& fn = module[module.FindFunction("f")];
  const Inst& test = fn.Terminator(Function::kEntry);
  EXPECT_EQ(KeyOfValue(fn, test.operands[0]), 1);
  EXPECT_EQ(KeyOfValue(fn, fn.params()[0]), std::nullopt);
  EXPECT_EQ(EdgeForKey(test, 1), 0);
  EXPECT_EQ(KeyOnEdge(module, fn, test, 1), 0);
}

}  // namespace
}  // namespace reclaim
