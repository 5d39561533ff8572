#ifndef RECLAIM_ANALYSIS_CHECK_BORROWED_READS_H_
#define RECLAIM_ANALYSIS_CHECK_BORROWED_READS_H_

#include <optional>
#include <vector>

#include "reclaim/ir/module.h"

namespace reclaim {

// What a `load[borrow]` or a `get[borrow]` gives, and each part of that, is kept alive only by its
// place. So it may not be used during or after anything that could overwrite a reference in memory.
class BorrowedReads {
 public:
  explicit BorrowedReads(const Module& module);

  std::optional<Diagnostic> Check(FuncId id) const;

 private:
  bool Overwrites(const Function& function, const Inst& inst) const;
  // For each instruction, a number that changes on every way through such a write.
  IdMap<InstId, uint32_t> NumberEpochs(const Function& function,
                                       const std::vector<uint32_t>& order) const;

  const Module& module_;
  std::vector<bool> has_reads_, overwrites_;
  // A destructor could call an export, and so any release could write.
  bool is_unsafe_ = false;
};

}  // namespace reclaim

#endif  // RECLAIM_ANALYSIS_CHECK_BORROWED_READS_H_
