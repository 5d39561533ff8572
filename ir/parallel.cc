#include "reclaim/ir/parallel.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace reclaim {

void ParallelFor(size_t count, int jobs, absl::FunctionRef<void(size_t)> visit) {
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t index = next++; index < count; index = next++) visit(index);
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min<size_t>(count, std::max(jobs, 1)))
    helpers.emplace_back(work);
  work();
}

void ForEachFunction(const Module& module, absl::FunctionRef<void(FuncId)> visit) {
  // Functions are small, so a thread takes several at a time.
  constexpr size_t kBatch = 8;
  const size_t count = module.num_functions();
  ParallelFor((count + kBatch - 1) / kBatch, module.jobs, [&](size_t batch) {
    for (size_t index = batch * kBatch; index < std::min(count, (batch + 1) * kBatch); ++index)
      visit(FuncId(index));
  });
}

}  // namespace reclaim
