#ifndef RECLAIM_FRONTENDS_BRIL_BRIL_H_
#define RECLAIM_FRONTENDS_BRIL_BRIL_H_

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"

namespace reclaim {

struct BrilOptions {
  // Where imports are looked for, after the folder of the file that imports.
  std::vector<std::string> search_folders;
  // Gives the contents of a file, if it can be read. Without it, nothing can be imported.
  std::function<std::optional<std::string>(const std::string& path)> read_file;
};

// Translates a Bril program, in its text or its JSON form, to a verified module in the open stage.
// Every variable becomes a slot. It takes the core language and the extensions for memory, floats,
// characters, bit casts, SSA and imports; speculation and `any` are refused.
absl::StatusOr<Module> ParseBril(std::string_view text, std::string_view path,
                                 const BrilOptions& options = {});

}  // namespace reclaim

#endif  // RECLAIM_FRONTENDS_BRIL_BRIL_H_
