#include "reclaim/transforms/remove_dead_functions.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

TEST(RemoveDeadFunctions, KeepsWhatMainExportsAndGlobalsReach) {
  const Trial trial =
      Try(Closed(), {RemoveDeadFunctionsPass()}, R"(fn ping() { pong() }; fn pong() { ping() }
    fn as_value() {}; fn start() -> i64 = 1; global g: i64 = start(); export fn api() {}
    fn main() { let f = as_value; f() })");
  EXPECT_EQ(trial["functions_removed"], 2);
  EXPECT_EQ(trial.Count("ping|pong"), 0);
}

TEST(RemoveDeadFunctions, KeepsAllOfAFragment) {
  EXPECT_EQ(Try(Closed(), {RemoveDeadFunctionsPass()}, "fn f() {}")["functions_removed"], 0);
}

}  // namespace

}  // namespace reclaim
