#include "reclaim/analysis/internal/holdings.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(Holdings, ADestructorIsHeldThroughFieldsAndCapturesOnly) {
  const Module module = Load(R"(opaque File destructor "close"
    data Pair { Pair(file: File, n: i64) }
    fn f(p: Pair, xs: List, n: i64) { let holds = fn() -> i64 { p.n }; let plain = fn() -> bool { n > 0 } })",
                             Closed());
  const DestructorHolders holders(module);
  const auto holds = [&](const char* name) {
    return holders.Has(module[module.FindFunction("f")].TypeOf(ValueNamed(module, "f", name)));
  };
  EXPECT_TRUE(holds("p") && holds("holds"));
  EXPECT_FALSE(holds("xs") || holds("plain"));
  EXPECT_TRUE(DestructorHolders(Load("fn f(xs: List) {}", Closed())).empty());
}

}  // namespace
}  // namespace reclaim
