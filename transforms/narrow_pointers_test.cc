#include "reclaim/transforms/narrow_pointers.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Trial Narrowed(std::string_view text) {
  return Try(Closed(), {NarrowPointersPass()},
             absl::StrCat(R"(
    data Counter { Counter(name: str, count: ptr<i64>) }
    fn make() -> Counter { let p = alloc<i64>(1); *p = 0; Counter("c", p) }
    fn bump(c: Counter) { *c.count = *c.count + 1 }
    )",
                          text));
}

TEST(NarrowPointers, ABlockOfOneCellBecomesAFieldAndKeepsItsIdentity) {
  const Trial trial = Narrowed(R"(fn main() {
      let a = make(); let b = Counter("b", a.count); bump(a); bump(b)
      println(*a.count, " ", a.count == b.count, " ", a.count == make().count) })");
  EXPECT_EQ(trial["types_narrowed"], 1);
  EXPECT_EQ(trial.Count("ptr<"), 0) << trial.ir;
  EXPECT_EQ(trial.outcome.output, "2 true false\n");
}

TEST(NarrowPointers, ACycleThroughSuchABlockIsFreed) {
  const Trial trial = Narrowed(R"(data Ring { End, Link(ptr<Ring>) }
    fn main() { let p = alloc<Ring>(1); *p = Link(p); println(match *p { Link(q) => q == p, End => false }) })");
  EXPECT_EQ(trial.Count("ptr<Ring>"), 0) << trial.ir;
  EXPECT_EQ(trial.outcome.output, "true\n");
}

TEST(NarrowPointers, LeavesATypeThatIsUsedAsAnAddress) {
  for (const char* text :
       {"fn f() -> ptr<i64> = alloc<i64>(2)", "fn f(n: i64) -> ptr<i64> = alloc<i64>(n)",
        "fn f(c: Counter) -> ptr<i64> = c.count + 1", "fn f(c: Counter) { free(c.count) }",
        "extern fn g(p: borrowed ptr<i64>) fn f(c: Counter) { g(c.count) }"}) {
    EXPECT_EQ(Narrowed(text)["types_narrowed"], 0) << text;
  }
}

TEST(NarrowPointers, LeavesAPointerThatNothingHoldsToBeFreedStatically) {
  const Trial trial = Narrowed("fn f() -> ptr<f64> { let p = alloc<f64>(1); *p = 1.0; p }");
  EXPECT_EQ(trial.Count("= alloc", "f"), 1);
}

}  // namespace
}  // namespace reclaim
