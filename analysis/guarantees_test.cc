#include "reclaim/analysis/guarantees.h"

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/bufferize.h"
#include "reclaim/transforms/construct_ssa.h"
#include "reclaim/transforms/convert_closures.h"
#include "reclaim/transforms/count_references.h"
#include "reclaim/transforms/infer_uniqueness.h"
#include "reclaim/transforms/inline_calls.h"
#include "reclaim/transforms/reuse_cells.h"
#include "reclaim/transforms/simplify.h"
#include "reclaim/transforms/specialize_drops.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

std::string Verdict(std::string_view text) {
  return std::string(ProveGuarantees(Load(text, Passes{ConstructSsaPass(), ConvertClosuresPass()} +
                                                    SimplifyPass() + InlineCallsPass() +
                                                    SimplifyPass() + BufferizePass() +
                                                    CountReferencesPass() + SpecializeDropsPass() +
                                                    ReuseCellsPass() + InferUniquenessPass()))
                         .message());
}

TEST(Guarantees, UpdatesOfUniqueArgumentsCopyNothing) {
  EXPECT_EQ(Verdict(R"(data Holder { Holder(a: array<i64>, n: i64) }
    noinline fn set(a: array<i64>, i: i64) -> array<i64> { var b = a; b[i] = i; b }
    export no_copy fn run(h: Holder) -> Holder { var a = h.a; let n = h.n; for i in 0..n { a = set(a, i) }; Holder(a, n) })"),
            "");
}

TEST(Guarantees, ALaterReadIsTheReasonForACopy) {
  const std::string verdict =
      Verdict(R"(noinline fn set(a: array<i64>) -> array<i64> { var b = a; b[0] = 1; b }
    no_copy fn run(a: array<i64>) -> i64 { let b = set(a)
      a[0] + b[0] })");
  EXPECT_THAT(verdict, HasSubstr("cannot prove that `run` copies no array"));
  EXPECT_THAT(verdict, HasSubstr("it calls `set`"));
  EXPECT_THAT(verdict, HasSubstr("shared, because `a` is read again at line"));
}

TEST(Guarantees, AReferenceThatWasKeptEarlierIsOneToo) {
  EXPECT_THAT(
      Verdict(
          R"(no_copy fn run(a: array<i64>, p: ptr<array<i64>>) -> array<i64> { *p = a; var b = a; b[0] = 1; b })"),
      HasSubstr("another reference"));
  EXPECT_THAT(Verdict(R"(data Holder { Holder(a: array<i64>) }
    noinline fn keep(h: borrowed Holder, p: ptr<array<i64>>) { *p = h.a }
    no_copy fn run(h: Holder, p: ptr<array<i64>>) -> array<i64> { keep(h, p); var b = h.a; b[0] = 1; b })"),
              HasSubstr("lent to `keep`"));
  EXPECT_EQ(
      Verdict(
          R"(no_copy fn run(a: array<i64>, p: ptr<array<i64>>) -> i64 { if a[0] == 0 { *p = a; return a[1] }; var b = a; b[0] = 1; b[1] })"),
      "");
}

TEST(Guarantees, ReuseAllocatesNothingOnlyIfNoCallerShares) {
  constexpr char kBump[] =
      "no_alloc fn bump(xs: List) -> List = match xs { Nil => Nil, Cons(x, rest) => Cons(x + 1, "
      "bump(rest)) }\n";
  EXPECT_EQ(Verdict(absl::StrCat(kBump, "fn main(n: i64) { let _ = bump(Cons(n, Nil)) }")), "");
  EXPECT_THAT(
      Verdict(absl::StrCat(
          kBump, "fn main(n: i64) { let xs = Cons(n, Nil); let _ = bump(xs); let _ = bump(xs) }")),
      HasSubstr("if the cell that it would reuse is shared"));
}

TEST(Guarantees, WhatIsNotKnownIsNotProved) {
  EXPECT_THAT(Verdict("no_alloc fn f(n: i64) -> str = to_string(n)"), HasSubstr("is on the heap"));
  EXPECT_THAT(Verdict("no_alloc fn f(g: fn() -> i64) -> i64 = g()"),
              HasSubstr("a closure whose code is not known"));
  EXPECT_THAT(Verdict("extern fn make() -> List\nno_alloc fn f() -> List = make()"),
              HasSubstr("`make` may allocate"));
}

TEST(Guarantees, AForeignFunctionIsTakenAtItsWord) {
  const auto with = [](std::string_view words) {
    return Verdict(absl::StrCat("extern ", words, " fn g(s: borrowed str) -> str\n",
                                "no_copy fn f(s: str) -> str = g(s)"));
  };
  EXPECT_EQ(with(""), "");
  EXPECT_THAT(with("copies"), HasSubstr("this `g` may make a copy"));
  EXPECT_THAT(with("calls_back"), HasSubstr("this `g` runs code that is not known"));
}

TEST(Guarantees, EveryOperationThatCopiesIsRefused) {
  for (const char* body : {"s ++ s", "substring(s, 1, len(s))"}) {
    EXPECT_THAT(Verdict(absl::StrCat("no_copy fn f(s: str) -> str = ", body)),
                HasSubstr("this copies a string"))
        << body;
  }
  for (const char* body :
       {"a ++ b", "copy(a)", "fill(2, a)[0]", "[a, b][0]", "{ var c = a; c[..len(b)] = b; c }"}) {
    EXPECT_THAT(
        Verdict(absl::StrCat("no_copy fn f(a: array<i64>, b: array<i64>) -> array<i64> = ", body)),
        HasSubstr("this copies an array"))
        << body;
  }
  EXPECT_EQ(Verdict("no_copy fn f(s: str) -> str = to_string(byte_at(s, 0))"), "");
}

TEST(Guarantees, KeepingAValueForItsDestructorDoesNotShareIt) {
  EXPECT_EQ(Verdict(R"(opaque H destructor "close"
    extern fn use(h: borrowed H)
    export no_copy fn run(h: H, n: i64) { var a = fill(n, h); for i in 0..n { use(a[0]); a[i] = h }; use(a[1]) })"),
            "");
}

}  // namespace

}  // namespace reclaim
