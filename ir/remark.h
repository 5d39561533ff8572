#ifndef RECLAIM_IR_REMARK_H_
#define RECLAIM_IR_REMARK_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reclaim/ir/diagnostic.h"

namespace reclaim {

// What a pass decided about one allocation or update, or why it could not do better.
struct Remark {
  enum class Kind : uint8_t { kApplied, kMissed };
  // For programs. The message is for people, and its wording may change.
  enum class Topic : uint8_t {
    kOther,
    kMayCopy,
    kCopies,
    kCounted,
    kReusesCell,
    kReusesBlock,
    kFreedStatically,
    kOnStack,
    kBuiltInPlace,
    kUpdatedInPlace,
    kConstant,
    kUnboxed,
    kLimit,  // A pass left something undone, to keep its time or the size of the code in bounds.
    kMayCloseCycle,
    kFused,
    kNotFused,
  };

  Kind kind = Kind::kApplied;
  Location location;
  std::string message;
  // The chain of reasons, or the related places, in the order that a reader follows them.
  std::vector<Note> notes;
  // Which site of that location it is about, as sites.h names it. If empty, any.
  std::string subject;
  Topic topic = Topic::kOther;
  // The notes name one of several possible causes.
  bool is_guess = false;
  // Of a copy: how many of the loops round it do not repeat it.
  uint32_t loops_spared = 0;
};

// Passes take a pointer to this, and make no remarks when it is null.
using Remarks = std::vector<Remark>;

// Adds a remark with the kind and the message of its topic.
void Say(Remarks* remarks, Remark::Topic topic, Location location, std::vector<Note> notes = {},
         std::string subject = "");
// `what`, joined, names the limit, and what was not done because of it.
template <typename... Words>
void SayLimit(Remarks* remarks, Location location, const Words&... what) {
  if (remarks == nullptr) return;
  remarks->push_back({.kind = Remark::Kind::kMissed,
                      .location = location,
                      .message = absl::StrCat("at a limit: ", what...),
                      .topic = Remark::Topic::kLimit});
}

}  // namespace reclaim

#endif  // RECLAIM_IR_REMARK_H_
