#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "reclaim/analysis/ownership_check.h"
#include "reclaim/tools/testing/trial.h"
#include "reclaim/transforms/infer_uniqueness.h"

namespace reclaim {
namespace {

// This test is linked with a copy of internal/sharing.cc that overlooks `retain`.

using testing::HasSubstr;

std::string Verdict(std::string_view declarations) {
  Module module = Load(absl::StrCat("stage explicit\ndata Box { Box(str) }\n", declarations, R"(
    fn f(n: str) -> Box {
    ^entry:
      %box: Box = construct Box %n
      %again: Box = retain %box
      take Box() %box
      return %again
    })"));
  EXPECT_EQ(CheckOwnership(module).message(), "");
  EXPECT_EQ(InferUniqueness(module).value().tests_removed, 1);
  return std::string(CheckOwnership(module).message());
}

TEST(PlantedSharing, TheCheckerRefusesATypeThatWronglyLostItsCount) {
  EXPECT_THAT(Verdict(""), HasSubstr("Box is declared unique, but it is retained"));
}

TEST(PlantedSharing, TheCheckerRefusesATakeThatWronglyLostItsTest) {
  EXPECT_THAT(Verdict("extern fn show(box: borrowed Box)"), HasSubstr("`box` must be unique here"));
}

}  // namespace
}  // namespace reclaim
