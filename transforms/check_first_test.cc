#include "reclaim/transforms/check_first.h"

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/lowering.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

// `Try` compares the traps, with their places.
Trial Checked(std::string_view body, std::string_view arguments = "0, 6, 1") {
  return Try(Closed() + PromoteSlots() + Straighten(), {CheckFirstPass()},
             absl::StrCat(R"(
    fn f(a: array<i64>, b: array<i64>, from: i64, to: i64, by: i64) -> i64 { var s = 0; var out = a
      for i in from..to { )",
                          body, R"( }
      s + out[0] }
    fn main() { println(f([0, 1, 2, 3, 4, 5, 6, 7, 8], [0, 1, 2, 3, 4, 5], )",
                          arguments, ")) }"));
}

TEST(CheckFirst, ALoopThatPassesHasNoCheck) {
  const Trial trial = Checked("s = s + a[i + 1] * b[5 - i]; out[i * by] = s");
  EXPECT_EQ(trial["checks_hoisted"], 3);
  EXPECT_EQ(trial.outcome.output, "40\n");
}

TEST(CheckFirst, TheAccessThatWouldFailFirstTraps) {
  for (const char* arguments :
       {"0, 0, 1", "5, -5, 1", "0, 3, 2", "0, 4, 2", "0, 7, 1", "-1, 3, 1", "0, 99, 0", "0, 99, 3",
        "0, 9, -1", "2, 9, 4", "0, 3, 9223372036854775807", "0, 2, -9223372036854775807 - 1",
        "0, 3, 4611686018427387904", "-9223372036854775807, 9223372036854775807, 1"}) {
    for (const char* body :
         {"s = s + a[i * by] +\n b[i]", "s = s + a[8 - 2 * i] +\n b[by] +\n a[3 * i + 1]"})
      EXPECT_GT(Checked(body, arguments)["checks_hoisted"], 1) << body << arguments;
  }
}

TEST(CheckFirst, LeavesALoopThatCouldTell) {
  for (const char* body :
       {"print(i); s = s + a[i]", "if i > 2 { s = s + a[i] }", "s = s + a[i]; if s > 3 { break }",
        "s = s + a[b[i]]", "s = s + a[i * i % 7]", "s = s + a[i] / by"})
    EXPECT_EQ(Checked(body)["checks_hoisted"], 0) << body;
}

TEST(CheckFirst, ALoopThatOnlyChecksGoes) {
  const Trial trial = Checked("let _ = b[i]", "0, 7, 1");
  EXPECT_EQ(trial["loops_removed"], 1);
  EXPECT_EQ(trial.Count("branch", "f"), 0);
  EXPECT_EQ(trial.outcome.message, "index out of bounds");
}

}  // namespace
}  // namespace reclaim
