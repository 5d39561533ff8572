#ifndef RECLAIM_EXPLAIN_EXPLANATION_H_
#define RECLAIM_EXPLAIN_EXPLANATION_H_

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/remark.h"

namespace reclaim {

// What became of a site, the costliest first.
enum class Fate : uint8_t {
  kMayCopy,
  kCopies,
  kMayCloseCycle,
  kCounted,
  kReused,
  kFreedStatically,
  kOnStack,
  kBuiltInPlace,
  kInPlace,
  kConstant,
  kRemoved,
  kNotStatic
};
inline constexpr std::array<std::string_view, 12> kFateNames = {
    "may copy",         "copies",           "may close a cycle", "counted",
    "reused",           "freed statically", "on the stack",      "built in place",
    "updated in place", "constant",         "removed",           "inside the call"};

struct Costs {
  int64_t allocations = 0, bytes = 0, copies = 0, copied_bytes = 0;
};

// One allocation or update of the source. Its copies, after inlining, share the fate of the worst.
struct Site {
  Location location;
  std::string what, declaration;
  Fate fate = Fate::kRemoved;
  // Loops and recursions that repeat it, in its function and in the callers.
  uint32_t depth = 0;
  // It copies only in the first round of its loop.
  bool copies_once = false;
  // Each is a chain, in the order that a reader follows it.
  std::vector<std::vector<Note>> reasons;
  Costs costs;
};

struct Profile {
  Costs totals;
  int64_t peak_bytes = 0, reuses = 0;
  int exit_status = 0;
  // The most bytes that were live from each count of allocations to the next.
  std::vector<std::pair<int64_t, int64_t>> live;
};

struct Explanation {
  std::vector<Site> sites;
  std::optional<Profile> profile;
  // Where a pass left something undone in the user's code, in order.
  std::vector<Note> limits;
  // How many sites `Select` has dropped.
  size_t omitted = 0;
};

// The name of the function that each instruction was written in.
std::map<Location, std::string> DeclarationsByPlace(const Module& input);

// Joins the sites of the input, the remarks of the passes and the code that they made. The user's
// sites come first, and then the costly ones.
Explanation Explain(const Module& input, const Remarks& remarks, const Module& result);

// Keeps the first `top` of the sites that are `wanted`. With a profile, only those that cost
// anything count.
void Select(Explanation& explanation, size_t top, absl::FunctionRef<bool(const Site&)> wanted);

}  // namespace reclaim

#endif  // RECLAIM_EXPLAIN_EXPLANATION_H_
