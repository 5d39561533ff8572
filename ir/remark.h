#ifndef RECLAIM_IR_REMARK_H_
#define RECLAIM_IR_REMARK_H_

#include <cstdint>
#include <string>
#include <vector>

#include "reclaim/ir/diagnostic.h"

namespace reclaim {

// What a pass decided about one allocation or update, or why it could not do better.
struct Remark {
  enum class Kind : uint8_t { kApplied, kMissed };

  Kind kind = Kind::kApplied;
  Location location;
  std::string message;
  // The chain of reasons, or the related places, in the order that a reader follows them.
  std::vector<Note> notes;
  // Which site of that location it is about, as sites.h names it. If empty, any.
  std::string subject;
};

// Passes take a pointer to this, and make no remarks when it is null.
using Remarks = std::vector<Remark>;

}  // namespace reclaim

#endif  // RECLAIM_IR_REMARK_H_
