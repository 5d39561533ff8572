#ifndef RECLAIM_FRONTENDS_LEAN_TRANSLATE_H_
#define RECLAIM_FRONTENDS_LEAN_TRANSLATE_H_

#include <functional>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "reclaim/frontends/lean/export_format.h"
#include "reclaim/ir/module.h"
namespace reclaim::lean {

struct Translation {
  // Verified, in the closed stage, for a target with fixed layouts and threads.
  Module module;
  // C that the Lean runtime target needs besides: it starts the library, and reads its variables.
  std::string glue;
};

// The path and the text of one of the user's modules, by its name, if it can be found.
using SourceFinder =
    std::function<std::optional<std::pair<std::string, std::string>>(const std::string& module)>;

// Turns uncounted Lean declarations into ordinary IR. Objects are `any`, constructors are data
// types with Lean's layouts, constants are globals, and the world token is gone: what takes it is
// not `pure`. Without a `main`, every declaration is kept.
absl::StatusOr<Translation> Translate(const Export& exported, const SourceFinder& find_source = {});

}  // namespace reclaim::lean

#endif  // RECLAIM_FRONTENDS_LEAN_TRANSLATE_H_
