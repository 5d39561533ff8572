#ifndef RECLAIM_FRONTENDS_LEAN_TRANSLATE_H_
#define RECLAIM_FRONTENDS_LEAN_TRANSLATE_H_

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "reclaim/frontends/lean/export_format.h"
#include "reclaim/frontends/lean/glue.h"
#include "reclaim/ir/module.h"

namespace reclaim::lean {

struct Translation {
  // Verified, in the closed stage, for a target with fixed layouts and threads.
  Module module;
  Glue glue;
  // Only primitives that are known see its objects, and none of them compares or copies their
  // bytes.
  bool is_self_contained = false;
  bool uses_threads = true;
};

// The path and the text of one of the user's modules, if it can be found.
using SourceFinder =
    std::function<std::optional<std::pair<std::string, std::string>>(const ModuleInfo& module)>;

struct TranslateOptions {
  SourceFinder find_source;
  // By name, the modules that have flags of their own for the C compiler, each with a number for
  // its flags. Their calls of the user's C go into the glue's unit of that number.
  std::map<std::string, int> units;
};

// Turns uncounted Lean declarations into ordinary IR. Objects are `any`, constructors are data
// types with Lean's layouts, constants are globals, and the world token is gone: what takes it is
// not `pure`. Without a `main`, every declaration is kept.
absl::StatusOr<Translation> Translate(const Export& exported, const TranslateOptions& options = {});

}  // namespace reclaim::lean

#endif  // RECLAIM_FRONTENDS_LEAN_TRANSLATE_H_
