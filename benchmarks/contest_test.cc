#include "reclaim/benchmarks/contest.h"

#include <cstdlib>

#include "gtest/gtest.h"
#include "reclaim/system/files.h"

namespace reclaim {
namespace {

TEST(Contest, BuildsAsAUserWouldWhateverTheEnvironmentSays) {
  const TemporaryFolder folder = TemporaryFolder::Create().value();
  const std::filesystem::path driver = folder.path() / "driver";
  ASSERT_TRUE(WriteFile(driver, "#!/bin/sh\necho \"$* [$CFLAGS$LDFLAGS]\"\n").ok());
  std::filesystem::permissions(driver, std::filesystem::perms::owner_all);
  setenv("CFLAGS", "-O3", 1);
  setenv("LDFLAGS", "-flto", 1);
  EXPECT_EQ(RunTool(PlainBuild(driver, "a.rir", "", "a")).value(), "build a.rir -o a []\n");
}

}  // namespace

}  // namespace reclaim
