#include "reclaim/transforms/erase_wrappers.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Trial Erased(std::string_view text) { return Try(Closed(), {EraseWrappersPass()}, text); }

TEST(EraseWrappers, AWrapperTakesNoCellAtAnyDepth) {
  const Trial trial = Erased(R"(data Id { Id(n: i64) } data Key { Key(id: Id) }
    fn next(k: Key) -> Key = match k { Key(Id(n)) => Key(Id(n + 1)) }
    fn main() { println(next(next(Key(Id(1)))).id.n) })");
  EXPECT_EQ(trial["types_erased"], 2);
  EXPECT_EQ(trial.outcome.output, "3\n");
  EXPECT_EQ(trial.outcome.counters.allocations, 0);
}

TEST(EraseWrappers, ReachesFieldsArraysPointersClosuresAndGlobals) {
  const Trial trial = Erased(R"(data Name { Name(text: str) } data Names { Last, More(Name, Names) }
    global first: Name = Name("g")
    fn main() {
      let all = [Name("a"), first]
      let p = alloc<Name>(1); *p = all[0]
      let twice = fn(n: Name) -> Name { Name(n.text ++ n.text) }
      match More(twice(*p), Last) { More(n, _) => println(n.text, all[1].text), Last => {} }
    })");
  EXPECT_EQ(trial["types_erased"], 1);
  EXPECT_EQ(trial.outcome.output, "aag\n");
}

TEST(EraseWrappers, LeavesWhatCouldBeToldFromItsField) {
  for (const char* text : {"data W { W(mutable n: i64) } fn f() -> W = W(1)",
                           "data W { W(i64), None } fn f() -> W = W(1)",
                           "data W { W(i64, i64) } fn f() -> W = W(1, 2)",
                           "data W { W(array<W>) } fn f(w: W) -> W = W([w])",
                           "data W { W(i64) } fn f() -> any = W(1) as any",
                           "data W { W(i64) } export fn f() -> W = W(1)",
                           "data W { W(i64) } extern fn g(w: borrowed W) fn f() { g(W(1)) }"}) {
    EXPECT_EQ(Erased(text)["types_erased"], 0) << text;
  }
}

}  // namespace
}  // namespace reclaim
