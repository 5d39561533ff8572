#ifndef RECLAIM_BACKENDS_INTERPRETER_INTERPRETER_H_
#define RECLAIM_BACKENDS_INTERPRETER_INTERPRETER_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "reclaim/backends/interpreter/heap.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// An argument or result of a foreign function: a scalar or the payload of an opaque value in
// `bits`, or a string.
struct ForeignValue {
  uint64_t bits = 0;
  std::string text;
};

struct InterpreterOptions {
  std::vector<std::string> arguments;
  // Takes the program's output as it comes. Without it, the outcome holds all of it.
  std::function<void(std::string_view)> write;
  // Stands in for C functions, destructors included, by their C names. It may append to `output`.
  std::function<absl::StatusOr<ForeignValue>(
      std::string_view name, absl::Span<const ForeignValue> arguments, std::string& output)>
      foreign;
  // Instructions to run at most; negative for no limit.
  int64_t max_steps = -1;
  // Deeper recursion is a trap.
  size_t max_depth = size_t{1} << 24;
  // The world of the prelude. Without these, the input is empty, there are no files, and errors go
  // to the outcome.
  std::function<std::string()> read_line;
  std::function<std::optional<std::string>(const std::string& path)> read_file;
  std::function<bool(const std::string& path, std::string_view contents, bool appends)> write_file;
  std::function<void(std::string_view)> write_error;
  // Looks for dead cycles after each write that may close one, and not only when the heap has
  // grown.
  bool collects_at_once = false;
};

struct Outcome {
  enum class Kind : uint8_t {
    kExited,
    kTrapped,
    // Undefined behaviour, or a mistake in memory management.
    kFaulted,
    kOutOfSteps,
  };

  Kind kind = Kind::kExited;
  int exit_status = 0;
  std::string output;
  // Why it trapped or faulted, and where.
  std::string message;
  Location location;
  // `leaked` is what was not freed when `main` returned, so 0 is expected only in the explicit
  // stage.
  HeapCounters counters;
  // What the program wrote as errors.
  std::string errors;
};

// Runs `main` of a verified module of any stage, on a heap that catches every use after free,
// double free and bad access. It needs no native stack, and running out of memory is a trap. The
// status is for what keeps the program from running: no `main`, bad arguments, or a C function that
// nothing stands in for.
absl::StatusOr<Outcome> Interpret(const Module& module, const InterpreterOptions& options = {});

}  // namespace reclaim

#endif  // RECLAIM_BACKENDS_INTERPRETER_INTERPRETER_H_
