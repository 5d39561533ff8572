#include "reclaim/transforms/build_in_caller.h"

#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Trial Built(std::string_view callee, std::string_view use = "turn(rest, put(x, done))") {
  return Try(Closed() + Straighten(), {BuildInCallerPass()},
             absl::StrCat(callee, R"(
    fn turn(xs: List, done: List) -> List = match xs { Nil => done, Cons(x, rest) => )",
                          use, R"( }
    fn main() { match turn(Cons(1, Cons(2, Nil)), Nil) { Cons(x, _) => println(x), Nil => {} } })"));
}

constexpr char kPut[] =
    "fn put(x: i64, onto: List) -> List { if x > 1 { return Cons(x * 3, onto) }; Cons(0, onto) }";

TEST(BuildInCaller, TheCallerWithADeadCellGetsTheFields) {
  for (const char* use : {"turn(rest, put(x, done))", "put(x + 1, rest)"}) {
    const Trial trial = Built(kPut, use);
    EXPECT_EQ(trial["calls_changed"], 1) << use;
    EXPECT_EQ(trial.Count("construct", "put_fields"), 0);
    EXPECT_EQ(trial.outcome.output, "6\n");
  }
}

TEST(BuildInCaller, LeavesACallWhereNoCellDies) {
  EXPECT_EQ(Built(kPut, "turn(rest, put(x, xs))")["calls_changed"], 0);
}

TEST(BuildInCaller, LeavesACalleeThatMayReturnAnOldCellOrReusesItsOwn) {
  for (const char* callee :
       {"fn put(x: i64, onto: List) -> List { if x > 1 { return onto }; Cons(x, onto) }",
        "fn put(x: i64, onto: List) -> List { match onto { Cons(_, more) => { return Cons(x, more) "
        "}, Nil => { return Cons(x, Nil) } } }"})
    EXPECT_EQ(Built(callee)["calls_changed"], 0) << callee;
}

}  // namespace
}  // namespace reclaim
