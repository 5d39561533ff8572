#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "reclaim/tools/testing/trial.h"

namespace reclaim {
namespace {

std::string TrapOf(std::string_view body) {
  return Try("", "insert-checks", absl::StrCat("fn main() { let p = alloc<i64>(2)\n", body, " }"))
      .outcome.message;
}

TEST(InsertChecks, TurnsEachMistakeIntoATrap) {
  EXPECT_EQ(TrapOf("p[2] = 1"), "access out of bounds");
  EXPECT_EQ(TrapOf("p[0] = 1; println(p[1])"), "read of memory that was never written");
  EXPECT_EQ(TrapOf("free(p); *p = 1"), "use after free");
  EXPECT_EQ(TrapOf("free(p); free(p)"), "double free");
  EXPECT_EQ(TrapOf("free(p + 1)"), "free of a pointer into the middle of a block");
  EXPECT_EQ(TrapOf("var x: i64\nprintln(x)"), "`x` is read before it is set");
}

TEST(InsertChecks, LeavesRightProgramsRunning) {
  EXPECT_EQ(TrapOf("let far = p + 100; far[-99] = 1; var x: i64\nif p[1] == 1 { x = 2 }; "
                   "println(x); free(far - 100)"),
            "");
}

}  // namespace

}  // namespace reclaim
