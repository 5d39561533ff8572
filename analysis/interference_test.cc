#include "reclaim/analysis/interference.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(Interference, HoldsWhileBothAreNeeded) {
  const Module module = Load(R"(fn make() -> array<i64> = [1]
    fn from(a: array<i64>) -> array<i64> = a
    fn f(c: bool) { let a = make(); let b = from(a); let view = b[0..]; let later = make(); print(view[0])
      if c { let left = make(); print(left[0]) } else { let right = make(); print(right[0]) } })",
                             Closed());
  const Function& fn = module[module.FindFunction("f")];
  FunctionAnalyses analyses(fn);
  const CodeOrder order(fn, analyses);
  const LastUse uses(module, fn, analyses);
  const auto interfere = [&](const char* a, const char* b) {
    return Interference(fn, order, uses)
        .Interfere(ValueNamed(module, "f", a), ValueNamed(module, "f", b));
  };
  EXPECT_TRUE(interfere("a", "b"));
  EXPECT_TRUE(interfere("later", "b"));
  EXPECT_FALSE(interfere("a", "later"));
  EXPECT_FALSE(interfere("left", "right"));
}

}  // namespace

}  // namespace reclaim
