#ifndef RECLAIM_BACKENDS_C_C_NAMES_H_
#define RECLAIM_BACKENDS_C_C_NAMES_H_

#include <optional>
#include <string_view>

// What C makes of the names that a module shares with it.
namespace reclaim::c {

// Whether to define this symbol would take it from someone who depends on it unasked: the runtime,
// the code that a C compiler generates, the start-up code, or the C library itself. Other names of
// the C library, such as `time`, matter only to C code that chooses to use them.
bool IsTakenSymbol(std::string_view name);

// Whether the emitter might give this name to something of its own.
bool LooksGenerated(std::string_view name);

// For a keyword, or a name that a header of exports defines: the preprocessor's condition under
// which it is an ordinary identifier. Nothing if it always is.
std::optional<std::string_view> WhenIdentifier(std::string_view name);

}  // namespace reclaim::c

#endif  // RECLAIM_BACKENDS_C_C_NAMES_H_
