#ifndef RECLAIM_IR_TEXT_PARSER_H_
#define RECLAIM_IR_TEXT_PARSER_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Reads the text form (docs/language.md and docs/ir.md), and verifies the module. `path` only
// labels locations. The error is the first one found, rendered with its location.
absl::StatusOr<Module> Parse(std::string_view text, std::string_view path = "<input>");

}  // namespace reclaim

#endif  // RECLAIM_IR_TEXT_PARSER_H_
