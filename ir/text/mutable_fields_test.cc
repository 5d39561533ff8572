#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

constexpr std::string_view kNode =
    "data Node { End, Leaf(value: i64), Fork(mutable hits: i64, value: i64, mutable next: Node) "
    "}\n";

Outcome Ran(std::string_view body) {
  return Try({}, Closed(), absl::StrCat(kNode, "fn main() {", body, "}")).outcome;
}

TEST(MutableFields, EveryHolderSeesAnAssignment) {
  EXPECT_EQ(Ran(R"(let a = Fork(0, 1, End); let all = [a, Fork(0, 2, a)]
    all[1].next.hits = 7; a.next = Leaf(3); println(all[0].hits, all[0].next.value))")
                .output,
            "73\n");
}

TEST(MutableFields, APatternReadsThemWhenItMatches) {
  EXPECT_EQ(Ran(R"(let a = Fork(1, 0, End)
    match a { Fork(hits, _, _) => { a.hits = 2; println(hits, a.hits) }, _ => {} })")
                .output,
            "12\n");
}

TEST(MutableFields, EqualityIsIdentity) {
  EXPECT_EQ(Ran(R"(let a = Fork(0, 1, End); let b = Fork(0, 1, End); let p = alloc<i64>(2)
    println(a == a, a == b, a != b, a.next == End, p == p + 0, p == p + 1))")
                .output,
            "truefalsetruetruetruefalse\n");
}

TEST(MutableFields, AConstructorWithoutTheFieldTraps) {
  for (const char* body : {"println(End.value)", "let a = Leaf(1); a.hits = 2"})
    EXPECT_THAT(Ran(body).message, HasSubstr("the value has no field")) << body;
}

TEST(MutableFields, OtherFieldsOfSuchATypeCannotBeAssigned) {
  EXPECT_THAT(Refusal(absl::StrCat(kNode, "fn f(n: Node) { var m = n; m.value = 1 }")),
              HasSubstr("mutable"));
}

TEST(MutableFields, CyclesAreFreed) {
  for (const char* body : {"let a = Fork(0, 1, End); a.next = a",
                           "let a = Fork(0, 1, End); a.next = Fork(0, 2, Fork(0, 3, a))",
                           "let p = alloc<any>(2); p[1] = p as any",
                           "var f = fn() -> i64 { 0 }; f = fn() -> i64 { f() }"}) {
    const Outcome outcome = Ran(body);
    EXPECT_GT(outcome.counters.allocations, 0) << body;
    EXPECT_EQ(outcome.counters.frees, outcome.counters.allocations) << body;
  }
}

}  // namespace
}  // namespace reclaim
