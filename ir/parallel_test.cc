#include "reclaim/ir/parallel.h"

#include <vector>

#include "gtest/gtest.h"

namespace reclaim {
namespace {

TEST(ParallelFor, VisitsEachNumberOnce) {
  for (const int jobs : {0, 1, 7}) {
    std::vector<int> visits(1000);
    ParallelFor(visits.size(), jobs, [&](size_t i) { ++visits[i]; });
    EXPECT_EQ(visits, std::vector<int>(1000, 1));
  }
}

}  // namespace

}  // namespace reclaim
