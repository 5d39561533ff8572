#ifndef RECLAIM_DRIVER_LAKE_H_
#define RECLAIM_DRIVER_LAKE_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "reclaim/driver/lean_toolchain.h"

namespace reclaim {

// One executable of a Lake project, once Lake has built it.
struct LakeExecutable {
  std::string root_module;
  // Folders, separated by colons.
  std::string module_path, source_path;
  // What Lake links besides Lean's own code: the project's C, and its flags.
  std::vector<std::string> link_words;
  // What Lake printed.
  std::string messages;
};

// `name` may be empty if there is only one. A failure carries Lake's own words.
absl::StatusOr<LakeExecutable> BuildWithLake(const LeanToolchain& lean,
                                             const std::filesystem::path& project,
                                             std::string name);

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_LAKE_H_
