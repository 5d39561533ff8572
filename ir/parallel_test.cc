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

TEST(ForEachFunction, ACopyOfAModuleKeepsItsJobsAndVisitsEachFunctionOnce) {
  for (const int jobs : {1, 4}) {
    Module original;
    original.jobs = jobs;
    while (original.num_functions() < 2000) original.AddFunction(Function({}));
    const Module module = original;
    EXPECT_EQ(module.jobs, jobs);
    int64_t sum = 0;
    ForEachFunction(module, [&](FuncId id) { Tally(sum, id.index + 1); });
    EXPECT_EQ(sum, 2000 * 2001 / 2);
  }
}

}  // namespace
}  // namespace reclaim
