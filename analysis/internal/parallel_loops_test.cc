#include "reclaim/analysis/internal/parallel_loops.h"

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

using testing::HasSubstr;

// Why a loop over `%i` with this body stays sequential, or "".
std::string Why(std::string_view body) {
  const Module module = Load(absl::StrCat(R"(stage explicit
    extern pure fn calm(x: i64) -> i64
    extern fn loud(x: i64) -> i64
    fn f(%out: destination array<i64, 2>, %in: scoped array<i64>, %lists: scoped array<List>, %n: i64) {
    ^entry:
      %zero: i64 = const 0
      %one: i64 = const 1
      %turned: array<i64, 2> = transpose 0 %out
      jump ^each(%zero)
    ^each(%i: i64):
      %more: bool = lt %i, %n
      branch %more, ^body, ^done
    ^body:
      %next: i64 = add %i, %one
      )",
                                          body, R"(
      jump ^each(%next)
    ^done:
      return
    })"));
  Remarks remarks;
  const bool is_parallel = !FindParallelLoops(module, &remarks)[module.FindFunction("f")].empty();
  return is_parallel ? "" : remarks.at(0).notes.at(0).message;
}

TEST(ParallelLoops, RoundsThatKeepToTheirOwnRowAreShared) {
  for (const char* body :
       {"%x: i64 = index %in, %next\n %y: i64 = call @calm %x\n write %out, %i, %x, %y",
        "%x: i64 = index %out, %i, %one\n write %out, %i, %zero, %x",
        "%own: array<i64> = blank %n\n write %own, %zero, %i\n %row: array<i64> = slice 1 %out, "
        "%i, %zero, %n\n blit %row, %own\n release %own"})
    EXPECT_EQ(Why(body), "") << body;
}

TEST(ParallelLoops, RoundsThatCouldMeetAreNot) {
  for (const char* body : {"write %out, %zero, %zero, %i",
                           "%x: i64 = index %out, %next, %one\n write %out, %i, %one, %x",
                           "%x: i64 = index %turned, %i, %one\n write %out, %i, %zero, %x"})
    EXPECT_THAT(Why(body), HasSubstr("another round")) << body;
  EXPECT_THAT(Why("print %i"), HasSubstr("output"));
  EXPECT_THAT(Why("%x: i64 = call @loud %i"), HasSubstr("calls"));
  EXPECT_THAT(Why("%xs: List = index %lists, %i\n release %xs"), HasSubstr("counts"));
  EXPECT_THAT(Why("branch %more, ^on, ^done\n ^on:"), HasSubstr("early"));
}

TEST(ParallelLoops, IntegersMayBeFoldedInOneWayIfNothingLooksAtThem) {
  const auto totals = [](std::string_view type, std::string_view body) {
    const Module module = Load(absl::StrCat(
        "stage explicit\nfn f(%in: scoped array<", type, ">, %start: ", type, ") -> ", type, R"( {
    ^entry:
      %zero: i64 = const 0
      %one: i64 = const 1
      %n: i64 = dim 0 %in
      jump ^each(%start, %zero)
    ^each(%total: )",
        type, R"(, %i: i64):
      %more: bool = lt %i, %n
      branch %more, ^body, ^done
    ^body:
      %next: i64 = add %i, %one
      %x: )",
        type, " = index %in, %i\n", body, "\njump ^each(%new, %next)\n^done:\nreturn %total\n}"));
    const std::vector<ParallelLoop> loops = FindParallelLoops(module)[module.FindFunction("f")];
    return loops.empty() ? "none" : Info(loops[0].totals.at(0).second).name;
  };
  EXPECT_EQ(totals("i64", "%new: i64 = max %x, %total"), "max");
  EXPECT_EQ(totals("i64",
                   "%odd: bool = lt %x, %i\nbranch %odd, ^less, ^on(%total)\n^less:\n%y: i64 = sub "
                   "%total, %x\njump ^on(%y)\n^on(%new: i64):"),
            "add");
  EXPECT_EQ(totals("f64", "%new: f64 = add %total, %x"), "none");
  for (const char* body :
       {"%new: i64 = sub %x, %total", "%new: i64 = add %total, %total",
        "%y: i64 = mul %total, %n\n%new: i64 = add %y, %x",
        "%y: i64 = index %in, %total\n%new: i64 = add %total, %y",
        "%y: i64 = add %total, %x\nbranch %more, ^on(%y), ^on(%zero)\n^on(%new: i64):"})
    EXPECT_EQ(totals("i64", body), "none") << body;
}

}  // namespace
}  // namespace reclaim
