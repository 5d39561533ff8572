#include "reclaim/analysis/heap_cycles.h"

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

constexpr std::string_view kTypes = R"(
  data Ring { End, Link(next: ptr<Ring>), Count(i64, i64) }
  data Node { None, Node(value: i64, mutable next: Node, mutable list: List) }
  data Lazy { Lazy(mutable code: fn() -> i64) }
)";

size_t Closing(std::string_view text) {
  return FindClosingWrites(Load(absl::StrCat(kTypes, text), Closed())).size();
}

TEST(HeapCycles, FindsWritesThatLeadBack) {
  for (const char* text :
       {"fn f(p: ptr<Ring>) { *p = Link(p) }", "fn f(a: Node) { a.next = a }",
        "fn f(l: Lazy) { l.code = fn() -> i64 { let g = l.code; g() } }",
        "fn f(p: ptr<any>) { *p = p as any }",
        "data Bag { Bag(mutable all: array<Bag>) } fn f(b: Bag) { b.all = [b] }"}) {
    EXPECT_EQ(Closing(text), 1U) << text;
  }
}

TEST(HeapCycles, ClearsWritesThatCannot) {
  for (const char* text :
       {"fn f(p: ptr<Ring>) { *p = End }", "fn f(p: ptr<Ring>) { *p = Count(1, 2) }",
        "fn f(p: ptr<List>, xs: List) { *p = xs }", "fn f(a: Node, xs: List) { a.list = xs }",
        "fn f(l: Lazy, k: i64) { l.code = fn() -> i64 { k } }"}) {
    EXPECT_EQ(Closing(text), 0U) << text;
  }
}

TEST(HeapCycles, WarnsOfAnUnwatchedWriteInAProgramThatCountsForItself) {
  const auto warnings = [](std::string_view flag) {
    return FindUnwatchedCycles(Load(absl::StrCat("stage explicit", kTypes, R"(
      fn f(p: borrowed ptr<Ring>) {
      ^entry:
        %q: ptr<Ring> = retain %p
        %link: Ring = construct Link %q
        store)",
                                                 flag, " %p, %link\n return }")));
  };
  ASSERT_EQ(warnings("").size(), 1U);
  EXPECT_THAT(warnings("")[0].message, testing::HasSubstr("cycle"));
  EXPECT_THAT(warnings("[cycle]"), testing::IsEmpty());
}

}  // namespace
}  // namespace reclaim
