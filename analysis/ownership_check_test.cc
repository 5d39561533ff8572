#include "reclaim/analysis/ownership_check.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

// `;` separates the lines of `body`.
std::string Fault(std::string_view signature, std::string_view body, std::string_view others = "") {
  const Module module = Load(absl::StrCat(
      "stage explicit\nextern fn eat(xs: owned List)\nextern fn look(xs: borrowed List)\n", others,
      "\nfn f", signature, " {\n^entry:\n", absl::StrReplaceAll(body, {{";", "\n"}}), "\n}"));
  const std::vector<Diagnostic> faults = FindOwnershipFaults(module);
  return faults.empty() ? "" : faults[0].message;
}

TEST(OwnershipCheck, AcceptsAReusedCellAHoleAndADerivedPointer) {
  EXPECT_EQ(Fault("(xs: List, x: i64) -> List",
                  "%c: token<Cons>, %t: List = take Cons(1) %xs; %r: List = construct[reuse] Cons "
                  "%x, %t, %c; return %r"),
            "");
  EXPECT_EQ(Fault("(xs: List, x: i64) -> List",
                  "%h: hole<List> = hole; %u: List = undef; %c: List = construct Cons %x, %u;"
                  "%k: hole<List> = extend Cons.1 %h, %c; %r: List = fill %k, %xs; return %r"),
            "");
  EXPECT_EQ(Fault("(p: static ptr<i64>, i: i64) -> i64",
                  "%q: static ptr<i64> = ptradd %p, %i; %v: i64 = load %q; free %p; return %v"),
            "");
  EXPECT_EQ(Fault("(xs: List)", "trap \"nothing need be freed\""), "");
}

TEST(OwnershipCheck, RejectsLeaks) {
  EXPECT_THAT(Fault("(xs: List)", "return"), HasSubstr("`xs` leaks"));
  EXPECT_THAT(
      Fault("(xs: List, c: bool)", "branch %c, ^a, ^b; ^a:; release %xs; jump ^b; ^b:; return"),
      HasSubstr("on some paths"));
  EXPECT_THAT(Fault("(xs: borrowed List)", "jump ^a; ^a:; %y: List = retain %xs; jump ^a"),
              HasSubstr("on some paths"));
  EXPECT_THAT(Fault("(xs: List)", "%c: token<Cons> = take Cons() %xs; return"),
              HasSubstr("`c` leaks"));
}

TEST(OwnershipCheck, RejectsDoubleReleasesAndLateUses) {
  EXPECT_THAT(Fault("(xs: List)", "call @eat %xs; release %xs; return"), HasSubstr("twice"));
  EXPECT_THAT(Fault("(xs: borrowed List)", "release %xs; return"), HasSubstr("only borrowed"));
  EXPECT_THAT(
      Fault("(xs: List)", "%t: List = field Cons.1 %xs; release %xs; call @look %t; return"),
      HasSubstr("after its owner"));
  EXPECT_THAT(Fault("(xs: List)",
                    "jump ^a(%xs); ^a(%y: borrowed List):; release %xs; call @look %y; return"),
              HasSubstr("not kept alive"));
  EXPECT_THAT(Fault("(xs: List)", "tail_call @look %xs"), HasSubstr("tail call"));
  EXPECT_THAT(Fault("(a: borrowed List, b: borrowed List) -> borrowed(a) List", "return %b"),
              HasSubstr("signature names"));
}

TEST(OwnershipCheck, RejectsStackObjectsThatGetOut) {
  constexpr std::string_view kMake = "%c: List = construct[stack] Cons %x, %xs;";
  EXPECT_THAT(Fault("(xs: List, x: i64) -> List", absl::StrCat(kMake, "return %c")),
              HasSubstr("on the stack"));
  EXPECT_THAT(Fault("(xs: List, x: i64)", absl::StrCat(kMake, "call @look %c; free %c; return")),
              HasSubstr("on the stack"));
  EXPECT_THAT(Fault("(xs: scoped List) -> List", "%y: List = retain %xs; return %y"),
              HasSubstr("on the stack"));
}

TEST(OwnershipCheck, RejectsWritesToWhatMayBeShared) {
  EXPECT_EQ(Fault("(a: array<i64>, i: i64)",
                  "%u: array<i64> = make_unique %a; write %u, %i, %i; release %u; return"),
            "");
  EXPECT_THAT(Fault("(a: array<i64>, i: i64)", "write %a, %i, %i; release %a; return"),
              HasSubstr("must be unique"));
  EXPECT_THAT(Fault("(i: i64) -> array<i64>",
                    "%u: array<i64> = blank %i; %v: array<i64> = slice 0 %u, %i, %i; %w: "
                    "array<i64> = retain %v;"
                    "write %u, %i, %i; release %u; return %w"),
              HasSubstr("must be unique"));
  EXPECT_THAT(Fault("(xs: List)", "take[unique] Cons() %xs; return"), HasSubstr("must be unique"));
  EXPECT_THAT(Fault("(b: borrowed Box) -> Box", "%c: Box = retain %b; return %c",
                    "unique data Box { Box(i64) }"),
              HasSubstr("it is retained"));
}

TEST(OwnershipCheck, ABorrowedReadLastsUntilAReferenceMayBeOverwritten) {
  const auto fault = [](std::string_view between) {
    return Fault("(p: borrowed ptr<List>, n: borrowed ptr<i64>, c: bool)",
                 absl::StrCat("%xs: List = load[borrow] %p; %t: List = field Cons.1 %xs;", between,
                              "; %x: i64 = field Cons.0 %t; return"),
                 "fn clear(p: borrowed ptr<List>) {\n^entry:\n%nil: List = construct Nil\n"
                 "store %p, %nil\nreturn\n}");
  };
  EXPECT_EQ(fault("%one: i64 = const 1; store %n, %one"), "");
  for (const char* between : {"%nil: List = construct Nil; store %p, %nil", "call @clear %p",
                              "branch %c, ^a, ^b; ^a:; call @clear %p; jump ^b; ^b:"})
    EXPECT_THAT(fault(between), HasSubstr("overwrit")) << between;
}

TEST(OwnershipCheck, FollowsAnExceptionOutAndIn) {
  EXPECT_EQ(Fault("(e: any)", "raise \"\" %e; %x: any = catch; release %x; return"), "");
  EXPECT_THAT(Fault("(e: any, xs: List)", "raise \"\" %e; return"), HasSubstr("`xs` leaks"));
  EXPECT_THAT(Fault("(e: any)", "raise \"\" %e; %x: any = catch; return"), HasSubstr("`x` leaks"));
  EXPECT_THAT(Fault("(e: any)", "raise \"\" %e; release %e; return"), HasSubstr("twice"));
}

TEST(OwnershipCheck, AMovingUnboxConsumesItsBox) {
  EXPECT_EQ(Fault("(a: any) -> List", "%xs: List = unbox[move] %a; return %xs"), "");
  EXPECT_THAT(Fault("(a: any) -> List", "%xs: List = unbox[move] %a; release %a; return %xs"),
              HasSubstr("twice"));
}

}  // namespace

}  // namespace reclaim
