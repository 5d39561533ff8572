#include "reclaim/ir/remark.h"

#include <utility>

namespace reclaim {
namespace {

struct Wording {
  Remark::Kind kind;
  const char* message;
};

Wording WordingOf(Remark::Topic topic) {
  using enum Remark::Topic;
  using enum Remark::Kind;
  switch (topic) {
    case kMayCopy:
      return {kMissed, "may copy"};
    case kCopies:
      return {kMissed, "copies an array"};
    case kCounted:
      return {kMissed, "counted"};
    case kReusesCell:
      return {kApplied, "reuses a cell"};
    case kReusesBlock:
      return {kApplied, "reuses a block"};
    case kFreedStatically:
      return {kApplied, "freed statically"};
    case kOnStack:
      return {kApplied, "on the stack"};
    case kBuiltInPlace:
      return {kApplied, "built in place"};
    case kUpdatedInPlace:
      return {kApplied, "updated in place"};
    case kConstant:
      return {kApplied, "a constant"};
    case kUnboxed:
      return {kApplied, "travels in registers, since it is only taken apart"};
    case kMayCloseCycle:
      return {kMissed, "may close a cycle, so what it writes to is watched"};
    case kFused:
      return {kApplied, "fused: each element is computed where it is read"};
    case kNotFused:
      return {kMissed, "stays an array"};
    case kLimit:
    case kOther:
      break;
  }
  return {kMissed, ""};
}

}  // namespace

void Say(Remarks* remarks, Remark::Topic topic, Location location, std::vector<Note> notes,
         std::string subject) {
  if (remarks == nullptr) return;
  const Wording wording = WordingOf(topic);
  remarks->push_back(
      {wording.kind, location, wording.message, std::move(notes), std::move(subject), topic});
}

}  // namespace reclaim
