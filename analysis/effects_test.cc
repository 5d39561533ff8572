#include "reclaim/analysis/effects.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(Effects, ReachCallersAndNoFurther) {
  const Module module = Load(R"(
    extern pure fn sine(x: f64) -> f64
    extern fn clock() -> i64
    fn builds(x: i64) -> List = Cons(x / 2 + sine(1.0) as i64, Nil)
    fn divides(x: i64) -> i64 = 1 / x
    fn spins(x: i64) -> i64 = spins(x)
    fn prints() { println(divides(1)) }
    fn reads(p: ptr<i64>) -> i64 = *p
    fn asks() -> i64 = clock())");
  const Effects effects(module);
  EXPECT_EQ(effects.Of(module.FindFunction("builds")), kNoEffect);
  EXPECT_EQ(effects.Of(module.FindFunction("spins")), kDiverges);
  EXPECT_EQ(effects.Of(module.FindFunction("prints")), kTraps | kDoesIo);
  EXPECT_EQ(effects.Of(module.FindFunction("reads")), kReadsMemory);
  EXPECT_EQ(effects.Of(module.FindFunction("asks")), kAllEffects);
}

}  // namespace

}  // namespace reclaim
