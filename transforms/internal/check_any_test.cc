#include "reclaim/transforms/internal/check_any.h"

#include "gtest/gtest.h"
#include "reclaim/ir/verifier.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

// Gives the message of the trap, or else the output.
std::string Checked(std::string_view body) {
  Module module = Load(absl::StrCat("target checked\nfn main() { ", body, " }"));
  EXPECT_GT(CheckAny(module), 0);
  EXPECT_EQ(Verify(module).message(), "");
  const Outcome outcome = Interpret(module).value();
  return outcome.kind == Outcome::Kind::kTrapped ? outcome.message : outcome.output;
}

TEST(CheckAny, TheRightTypeComesOutAsItWentIn) {
  EXPECT_EQ(Checked(R"(print((7 as any) as i64, ("s" as any) as str))"), "7s");
}

TEST(CheckAny, AnotherTypeTraps) {
  EXPECT_EQ(Checked("print((7 as any) as f64)"), "the `any` is not of type f64");
  EXPECT_EQ(Checked("print((7 as any) as str)"), "the `any` is not of type str");
  EXPECT_EQ(Checked("let _ = (7 as any)(1 as any)"), "the `any` is no partial application");
}

}  // namespace
}  // namespace reclaim
