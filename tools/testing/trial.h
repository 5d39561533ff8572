#ifndef RECLAIM_TOOLS_TESTING_TRIAL_H_
#define RECLAIM_TOOLS_TESTING_TRIAL_H_

#include "reclaim/backends/interpreter/interpreter.h"
#include "reclaim/ir/pass.h"

namespace reclaim {

using Passes = std::vector<Pass>;
Passes operator+(Passes first, const Passes& second);
Passes operator+(Passes first, const Pass& last);

// What takes a module to each stage, with no optional pass.
Passes Closed();
Passes Buffered();
Passes Explicit();

// Parses a module, to which the version line and a `List` type are added, and runs `passes`. An
// error fails the test and gives an empty module.
Module Load(std::string_view text, const Passes& passes = {});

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
  // The messages of the remarks about limits, one to a line.
  std::string Limits() const;
};

// Runs `before` and then `passes`. The test fails unless the result verifies, and, once finished,
// passes the ownership check, behaves as the original did, and leaks nothing.
Trial Try(const Passes& before, const Passes& passes, std::string_view text);

// The error with which `passes` end, or "".
std::string Refusal(std::string_view text, const Passes& passes = {});

// `pattern` so many times, with `#` standing for 0, 1 and so on.
std::string Repeated(int count, std::string_view pattern, std::string_view separator = " ");

}  // namespace reclaim

#endif  // RECLAIM_TOOLS_TESTING_TRIAL_H_
