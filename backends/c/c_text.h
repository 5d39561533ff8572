#ifndef RECLAIM_BACKENDS_C_C_TEXT_H_
#define RECLAIM_BACKENDS_C_C_TEXT_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"

namespace reclaim::c {

// `text` as a C string literal, whatever bytes it holds.
std::string Literal(std::string_view text);

// These two read emitted code, which has strings, but no comments or characters.
void ForEachIdentifier(std::string_view code, absl::FunctionRef<void(std::string_view)> visit);
// An identifier stays if its replacement is empty.
std::string Renamed(std::string_view code,
                    absl::FunctionRef<std::string(std::string_view)> replacement);

// The same on every machine and in every run.
uint32_t StableHash(std::string_view text);

}  // namespace reclaim::c

#endif  // RECLAIM_BACKENDS_C_C_TEXT_H_
