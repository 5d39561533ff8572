#include <cstdlib>

#include "gtest/gtest.h"

// Bazel makes the header, so the linter has none.
#if __has_include("programs/primes.h")
#include "programs/primes.h"
#else
extern "C" int64_t count_primes(int64_t below);
#endif

namespace {

TEST(Rules, ALibraryIsCalledFromCpp) { EXPECT_EQ(count_primes(100), 25); }

TEST(Rules, ABinaryRunsWithItsC) {
  // NOLINTNEXTLINE(bugprone-command-processor): the command is fixed.
  EXPECT_EQ(std::system("programs/long | grep -qx 6004"), 0);
}

}  // namespace
