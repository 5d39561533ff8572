#ifndef RECLAIM_TOOLS_TESTING_TRIAL_H_
#define RECLAIM_TOOLS_TESTING_TRIAL_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "reclaim/backends/interpreter/interpreter.h"
#include "reclaim/ir/module.h"
#include "reclaim/ir/remark.h"
#include "reclaim/transforms/pass_manager.h"

namespace reclaim {

// Parses a module, to which the version line and a `List` type are added, and runs the passes that
// `passes` names, separated by spaces. An error fails the test and gives an empty module.
Module Load(std::string_view text, std::string_view passes = "");

// The value of `function` that the printer calls `%name`.
ValueId ValueNamed(const Module& module, std::string_view function, std::string_view name);

// One pass, tried on one program.
struct Trial {
  // As the pass left it.
  Module module;
  std::string ir;
  Statistics statistics;
  Remarks remarks;
  // Of the program once the required passes have finished it, if it has a `main`.
  Outcome outcome;

  int64_t operator[](std::string_view statistic) const;
  // How often the regular expression matches the text of a function, or of the module.
  int Count(std::string_view pattern, std::string_view function = "") const;
};

// Runs `before` and then `pass`. The test fails unless the result verifies, and, once finished,
// passes the ownership check, behaves as the original did, and leaks nothing.
Trial Try(std::string_view before, std::string_view pass, std::string_view text);

// The error with which `passes` end, or "".
std::string Refusal(std::string_view text, std::string_view passes = "");

// What passes of the closed stage start from.
inline constexpr std::string_view kClosed = "construct-ssa convert-closures";
inline constexpr std::string_view kBuffered =
    "construct-ssa convert-closures simplify loop-tail-calls bufferize";
inline constexpr std::string_view kExplicit =
    "construct-ssa convert-closures simplify loop-tail-calls bufferize count-references";
// With the functions of `map` and `tabulate` inlined, and sizes resolved.
inline constexpr std::string_view kArrayLoops =
    "construct-ssa convert-closures simplify inline-calls simplify remove-bounds-checks simplify "
    "remove-dead-functions bufferize";

}  // namespace reclaim

#endif  // RECLAIM_TOOLS_TESTING_TRIAL_H_
