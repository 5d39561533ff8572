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

namespace {

// Functions are small, so a thread takes several at a time.
void ForEachInBatches(size_t count, int jobs, absl::FunctionRef<void(size_t)> visit) {
  constexpr size_t kBatch = 8;
  ParallelFor((count + kBatch - 1) / kBatch, jobs, [&](size_t batch) {
    for (size_t index = batch * kBatch; index < std::min(count, (batch + 1) * kBatch); ++index)
      visit(index);
  });
}

}  // namespace

void ForEachFunction(const Module& module, absl::FunctionRef<void(FuncId)> visit) {
  if (module.jobs > 1)
    return ForEachInBatches(module.num_functions(), module.jobs,
                            [&](size_t i) { visit(FuncId(i)); });
  for (FuncId id : module.functions()) visit(id);
}

void ForEachFunction(const Module& module, absl::Span<const FuncId> functions,
                     absl::FunctionRef<void(FuncId)> visit) {
  ForEachInBatches(functions.size(), module.jobs, [&](size_t i) { visit(functions[i]); });
}

void ForEachFunction(const Module& module, Remarks* remarks,
                     absl::FunctionRef<void(FuncId, Remarks*)> visit) {
  std::vector<Remarks> each(remarks != nullptr ? module.num_functions() : 0);
  ForEachFunction(module,
                  [&](FuncId id) { visit(id, remarks != nullptr ? &each[id.index] : nullptr); });
  for (const Remarks& made : each) remarks->insert(remarks->end(), made.begin(), made.end());
}

void Tally(int64_t& total, int64_t count) {
  if (count != 0) std::atomic_ref(total).fetch_add(count, std::memory_order_relaxed);
}

}  // namespace reclaim
