#include "reclaim/transforms/unbox_values.h"

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/loop_tail_calls.h"
#include "reclaim/transforms/remove_dead_functions.h"
#include "reclaim/transforms/simplify.h"

namespace reclaim {
namespace {

constexpr char kTypes[] = R"(data Pair { Pair(a: i64, b: i64) }
  data Result { Fail(why: str), Ok(pair: Pair) }
  data Option { None, Some(value: i64) }
)";
Passes Start() { return Closed() + Straighten() + LoopTailCallsPass(); }
Passes Rounds() {
  return {UnboxResultsPass(), SimplifyPass(),     UnboxParamsPass(),
          SimplifyPass(),     UnboxResultsPass(), SimplifyPass(),
          UnboxParamsPass(),  SimplifyPass(),     RemoveDeadFunctionsPass()};
}

Trial Unboxed(std::string_view text) { return Try(Start(), Rounds(), absl::StrCat(kTypes, text)); }

TEST(UnboxResults, NestedSumsTravelInRegistersThroughRecursion) {
  const Trial trial = Unboxed(R"(
    fn count(n: i64) -> Result = if n < 0 { Fail("negative") } else if n == 0 { Ok(Pair(0, 1)) } else {
      match count(n - 1) { Fail(why) => Fail(why), Ok(Pair(a, b)) => Ok(Pair(b, a + b)) } }
    fn main() { for n in 0..12 { match count(n - 1) { Fail(why) => print(why), Ok(p) => print(" ", p.a) } } })");
  EXPECT_EQ(trial.outcome.output, "negative 0 1 1 2 3 5 8 13 21 34 55");
  EXPECT_EQ(trial.outcome.counters.allocations, 0);
}

TEST(UnboxResults, MutualTailCallsStayTailCalls) {
  const Trial trial = Unboxed(R"(
    fn even(n: i64) -> Option = if n == 0 { Some(7) } else { odd(n - 1) }
    fn odd(n: i64) -> Option = if n == 0 { None } else { even(n - 1) }
    fn main() { match even(100) { None => print("none"), Some(x) => print(x) } })");
  EXPECT_EQ(trial.Count("tail_call"), 2);
  EXPECT_EQ(trial.outcome.counters.allocations, 0);
}

TEST(UnboxResults, ACallerThatKeepsTheResultKeepsTheOriginal) {
  const Trial trial = Unboxed(R"(fn make(n: i64) -> Pair = Pair(n, n)
    fn main() { let p = alloc<Pair>(1); *p = make(1); println(make(2).a, (*p).b) })");
  EXPECT_EQ(trial.Count("fn make"), 2);
  EXPECT_EQ(trial.outcome.counters.allocations, 2);
}

TEST(UnboxResults, AConstructorThatIsNeededTravelsWholeAndIsNotRebuilt) {
  const Trial trial =
      Unboxed(R"(fn step(n: i64, old: Result) -> Result = if n == 3 { old } else { Ok(Pair(n, n)) }
    fn main() { let kept = alloc<Result>(1); *kept = Fail(to_string(1))
      for n in 0..9 { let r = step(n, *kept); match r { Fail(_) => { *kept = r }, Ok(p) => print(p.a) } } })");
  EXPECT_EQ(trial.Count("construct Fail"), 1);
  EXPECT_EQ(trial.outcome.counters.allocations, 3);
}

TEST(UnboxResults, LeavesACellThatItsCallerWouldReuse) {
  const Trial trial = Try(Start(), {UnboxResultsPass()},
                          absl::StrCat(kTypes, R"(fn swap(p: Pair) -> Pair = Pair(p.b, p.a)
    export fn twice(p: Pair) -> Pair { let q = swap(p); Pair(q.a + 1, q.b) })"));
  EXPECT_EQ(trial["versions_made"], 0);
}

TEST(UnboxResults, LeavesTheCellsOfAStructure) {
  EXPECT_EQ(Try(Start(), {UnboxResultsPass()},
                R"(fn upto(n: i64) -> List = if n == 0 { Nil } else { Cons(n, upto(n - 1)) }
    fn main() { match upto(3) { Nil => print(0), Cons(x, _) => print(x) } })")["values_split"],
            0);
}

TEST(UnboxParams, LoopStateAndBoxesNeedNoObject) {
  const Trial trial = Unboxed(R"(data State { State(total: any, steps: i64) }
    fn show(s: State) { println(s.total as f64, " ", s.steps) }
    fn main() { var s = State(0.5, 0); for i in 0..10 { s = State((s.total as f64) * 2.0, s.steps + 1) }; show(s) })");
  EXPECT_EQ(trial.outcome.counters.allocations, 0);
  EXPECT_EQ(trial.Count("box"), 0);
}

TEST(UnboxParams, LeavesWhatForeignCodeObservesAndWhatExportsTake) {
  const Trial trial =
      Try(Start(), {UnboxParamsPass()},
          absl::StrCat(kTypes, R"(extern pure fn address(p: observed borrowed Pair) -> i64
    fn look(p: Pair) -> i64 = p.a + address(p)
    export fn first(p: Pair) -> i64 = p.a
    export fn both(n: i64) -> i64 = look(Pair(n, n)) + first(Pair(n, 1)))"));
  EXPECT_EQ(trial["values_split"], 0);
}

TEST(UnboxParams, AValueOfAnotherTypeIsNeverRead) {
  const Trial trial = Try(Start(), {UnboxParamsPass(), SimplifyPass()}, absl::StrCat(kTypes, R"(
    fn first(%is_pair: bool, %x: any) -> i64 {
    ^0: branch %is_pair, ^pair, ^other
    ^pair: %a: i64 = field Pair.0 %x
      return %a
    ^other: %zero: i64 = const 0
      return %zero
    }
    fn fresh(%n: i64) -> i64 {
    ^0: %p: any = construct Pair %n, %n
      %yes: bool = const true
      tail_call @first %yes, %p
    }
    fn main() { println(fresh(4), first(false, "text" ++ "s")) })"));
  EXPECT_EQ(trial.Count(R"(match\[implicit\])"), 1);
  EXPECT_EQ(trial.outcome.output, "40\n");
}

TEST(UnboxParams, SaysWhenTooManyConstructorsKeepCellsWhole) {
  const auto limits = [](int count) {
    return Try(Start(), {UnboxParamsPass()},
               absl::StrCat("data Wide { ", Repeated(count, "W#(i64)", ", "),
                            " }\nfn f(n: i64) -> Wide = W0(n)"))
        .Limits();
  };
  EXPECT_EQ(limits(32), "");
  EXPECT_THAT(limits(33), testing::HasSubstr("more than 32 constructors"));
}

TEST(UnboxParams, SaysWhenANinthFieldKeepsACellWhole) {
  const auto limits = [](int count) {
    return Try(Start(), {UnboxParamsPass()},
               absl::StrCat("data Wide { Wide(", Repeated(count, "i64", ", "),
                            ") }\nfn f(n: i64) -> Wide = Wide(", Repeated(count, "n", ", "), ")"))
        .Limits();
  };
  EXPECT_EQ(limits(8), "");
  EXPECT_THAT(limits(9), testing::HasSubstr("more than 8 fields"));
}

TEST(UnboxParams, LeavesAParameterThatOnlyReceivesObjectsThatStayWhole) {
  const Trial trial = Try(Start(), {UnboxParamsPass()}, absl::StrCat(kTypes, R"(
    extern fn keep(o: owned Option)
    fn value(o: Option) -> i64 = match o { None => 0, Some(n) => n }
    export fn f(n: i64, c: bool, other: Option) -> i64 {
      let joined = if c { Some(n) } else { other }
      keep(joined); value(joined) })"));
  EXPECT_EQ(trial["values_split"], 0) << trial.ir;
}

TEST(UnboxResults, TheFieldsOfManyConstructorsShareTheirParts) {
  const Trial trial =
      Unboxed(absl::StrCat("data Event { ", Repeated(32, "E#(i64, str, i64)", ", "), " }\n",
                           "fn decode(n: i64) -> Event = match n { ",
                           Repeated(31, R"(# => E#(n, "#", -#),)"), R"( _ => E31(0, "last", 1) }
      fn main() { for i in 29..32 { match decode(i) { )",
                           Repeated(32, "E#(a, s, b) => print(#, a, s, b),"), " } } }"));
  EXPECT_EQ(trial.outcome.output, "292929-29303030-30310last1");
  EXPECT_EQ(trial.outcome.counters.allocations, 0);
  EXPECT_EQ(trial.Count(R"(-> \(u8, i64, str, i64\))"), 1) << trial.ir;
}

}  // namespace

}  // namespace reclaim
