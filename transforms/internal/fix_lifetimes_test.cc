#include "reclaim/transforms/internal/fix_lifetimes.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/ir/text/printer.h"
#include "reclaim/ir/verifier.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

Module Fixed(std::string_view text) {
  Module module = Load(absl::StrCat(
      "stage closed\nopaque File destructor \"close\"\ndata Pair { Pair(file: File, n: i64) }\n",
      text));
  FixLifetimes(module);
  EXPECT_EQ(Verify(module).message(), "");
  return module;
}

TEST(FixLifetimes, KeepsAHolderUpToItsLastUse) {
  EXPECT_THAT(Print(Fixed("fn f(p: Pair) -> i64 = p.n")),
              testing::HasSubstr("field Pair.1 %p\n  keep %p"));
}

TEST(FixLifetimes, LeavesWhatIsHandedOnOrHoldsNoDestructor) {
  EXPECT_THAT(Print(Fixed("fn f(p: Pair, xs: List) -> Pair = p")),
              testing::Not(testing::HasSubstr("keep")));
}

TEST(FixLifetimes, OnlyAnExportStillBorrowsAHolder) {
  const Module module = Fixed("export fn f(p: borrowed Pair) -> i64 = p.n");
  const auto borrows = [&](const char* name) {
    const Function& fn = module[module.FindFunction(name)];
    return fn[fn.params()[0]].convention.borrowed;
  };
  EXPECT_TRUE(borrows("f"));
  EXPECT_FALSE(borrows("f_owning"));
}

TEST(FixLifetimes, KeepsWhatCBorrowsInATailCallUntilAfterIt) {
  EXPECT_THAT(
      Print(Fixed(
          "extern pure fn peek(file: borrowed File) -> i64\nfn f(file: File) -> i64 = peek(file)")),
      testing::HasSubstr("call @peek %file\n  keep %file"));
}

}  // namespace
}  // namespace reclaim
