#ifndef RECLAIM_ANALYSIS_NUMBERING_H_
#define RECLAIM_ANALYSIS_NUMBERING_H_

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "reclaim/ir/module.h"

namespace reclaim {

// Numbers the values, or the blocks, of all functions in one sequence, for analyses of the whole
// module. It knows nothing of what is added later.
template <typename IdT>
class ModuleNumbering {
 public:
  explicit ModuleNumbering(const Module& module) {
    for (FuncId id : module.functions()) {
      const size_t count =
          std::is_same_v<IdT, ValueId> ? module[id].num_values() : module[id].num_blocks();
      starts_.push_back(starts_.back() + count);
    }
  }

  uint32_t size() const { return starts_.back(); }
  uint32_t operator()(FuncId function, IdT id) const { return starts_[function.index] + id.index; }
  std::pair<FuncId, IdT> Locate(uint32_t number) const {
    const size_t function =
        std::upper_bound(starts_.begin(), starts_.end(), number) - starts_.begin() - 1;
    return {FuncId(function), IdT(number - starts_[function])};
  }

 private:
  std::vector<uint32_t> starts_ = {0};
};

using ValueNumbering = ModuleNumbering<ValueId>;
using BlockNumbering = ModuleNumbering<BlockId>;

// Numbers the results of all functions, after the values, for graphs that have both as nodes.
class ResultNumbering {
 public:
  ResultNumbering(const Module& module, const ValueNumbering& values) : starts_{values.size()} {
    for (FuncId id : module.functions())
      starts_.push_back(starts_.back() + module[id].results.size());
  }

  // The number of values and results together.
  uint32_t end() const { return starts_.back(); }
  uint32_t operator()(FuncId function, size_t position) const {
    return starts_[function.index] + position;
  }

 private:
  std::vector<uint32_t> starts_;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_NUMBERING_H_
