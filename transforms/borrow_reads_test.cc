#include "reclaim/transforms/borrow_reads.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Trial Borrowed(std::string_view text) {
  return Try(Buffered(), {BorrowReadsPass()},
             absl::StrCat(R"(
    data Node { End, Node(value: i64, mutable next: Node) }
    fn chain() -> Node = Node(1, Node(2, Node(3, End)))
    fn cut(n: Node) { n.next = End }
    )",
                          text));
}

TEST(BorrowReads, ALookAtAFieldOrACellTakesNoReference) {
  const Trial trial = Borrowed(R"(
    fn third(n: Node) -> i64 = n.next.next.value
    fn head(p: ptr<List>) -> i64 = match *p { Cons(x, _) => x, Nil => 0 }
    fn main() { let p = alloc<List>(1); *p = Cons(4, Nil); println(third(chain()), head(p)) })");
  EXPECT_EQ(trial.Count(R"(get\[borrow\])", "third"), 2) << trial.ir;
  EXPECT_EQ(trial.Count(R"(load\[borrow\])", "head"), 1) << trial.ir;
  EXPECT_EQ(trial.outcome.output, "34\n");
}

TEST(BorrowReads, AValueThatOutlivesAWriteIsOwned) {
  for (const char* write : {"n.next = End", "cut(n)", "if c { cut(n) }", "g(n)"}) {
    const Trial trial = Borrowed(
        absl::StrCat("fn f(n: Node, c: bool, g: fn(Node)) -> i64 { let m = n.next; ", write,
                     "; m.next.value }\nfn main() { println(f(chain(), true, cut)) }"));
    EXPECT_EQ(trial.Count(R"(= get Node)", "f"), 1) << write << trial.ir;
    EXPECT_EQ(trial.outcome.output, "3\n");
  }
}

TEST(BorrowReads, APartThatOutlivesAWriteIsRetainedAlone) {
  const Trial trial = Borrowed(R"(
    fn size(xs: List) -> i64 = match xs { Nil => 0, Cons(_, r) => 1 + size(r) }
    fn f(p: ptr<List>) -> i64 = match *p { Nil => 0, Cons(_, rest) => { *p = Nil; size(rest) } }
    fn main() { let p = alloc<List>(1); *p = Cons(1, Cons(2, Nil)); println(f(p)) })");
  EXPECT_EQ(trial.Count(R"(load\[borrow\])", "f"), 1) << trial.ir;
  EXPECT_EQ(trial.Count("= retain", "f"), 1);
  EXPECT_EQ(trial.outcome.output, "1\n");
}

TEST(BorrowReads, LeavesMemoryThatAnotherThreadMayWrite) {
  constexpr char kText[] = "fn f(p: ptr<List>) -> i64 = match *p { Cons(x, _) => x, Nil => 0 }";
  EXPECT_EQ(Try(Buffered(), {BorrowReadsPass()}, kText)["reads_borrowed"], 1);
  EXPECT_EQ(Try(Buffered(), {BorrowReadsPass()},
                absl::StrCat("target threads\n", kText))["reads_borrowed"],
            0);
}

}  // namespace
}  // namespace reclaim
