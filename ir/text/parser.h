#ifndef RECLAIM_IR_TEXT_PARSER_H_
#define RECLAIM_IR_TEXT_PARSER_H_

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"

namespace reclaim {

struct TextOptions {
  // Receives what is allowed but looks wrong.
  std::vector<Diagnostic>* warnings = nullptr;
  // The text of a file that a `#line` names, for reports to quote. It may be empty.
  std::function<std::string(const std::string& path)> read_source;
};

// Reads the text form (docs/language.md and docs/ir.md), and verifies the module. `path` only
// labels locations. The error has the first fault of each faulty declaration, with its location.
absl::StatusOr<Module> Parse(std::string_view text, std::string_view path = "<input>");
absl::StatusOr<Module> ParseWith(const TextOptions& options, std::string_view text,
                                 std::string_view path);

}  // namespace reclaim

#endif  // RECLAIM_IR_TEXT_PARSER_H_
