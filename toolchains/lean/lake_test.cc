#include "reclaim/toolchains/lean/lake.h"

#include "gtest/gtest.h"

namespace reclaim {
namespace {

TEST(Lake, OnlyWhatIsNewIsPassedOn) {
  constexpr char kOld[] = "⚠ [2/9] Replayed Old\nwarning: Old.lean:1:9: unused\n\nHint: drop it\n";
  const std::string fresh = "⚠ [3/9] Built New (420ms)\nwarning: Replayed is a word\n",
                    failure = "✖ [4/9] Replaying Bad\nerror: no\n",
                    end = "Some required targets logged failures:\n- Bad";
  EXPECT_EQ(WithoutReplays("info: first\n" + (kOld + fresh) + failure + kOld + end),
            "info: first\n" + fresh + failure + end);
}

}  // namespace
}  // namespace reclaim
