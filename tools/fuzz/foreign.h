#ifndef RECLAIM_TOOLS_FUZZ_FOREIGN_H_
#define RECLAIM_TOOLS_FUZZ_FOREIGN_H_

#include <cstdint>
#include <string_view>

#include "reclaim/backends/interpreter/interpreter.h"

// The C functions that generated programs call, whose names start with `h_`.
namespace reclaim::fuzz {

// For a native build. It includes "program.h".
std::string_view ForeignSource();

// The same for the interpreter. Only the explicit stage runs destructors, so to compare it with an
// earlier one they must not print.
enum class Destructors : uint8_t { kPrint, kQuiet };
InterpreterOptions WithForeignCalls(InterpreterOptions options, Destructors destructors);

}  // namespace reclaim::fuzz

#endif  // RECLAIM_TOOLS_FUZZ_FOREIGN_H_
