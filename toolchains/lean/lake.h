#ifndef RECLAIM_TOOLCHAINS_LEAN_LAKE_H_
#define RECLAIM_TOOLCHAINS_LEAN_LAKE_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "reclaim/system/console.h"
#include "reclaim/toolchains/lean/lean_toolchain.h"

namespace reclaim {

// One executable of a Lake project, as Lake's own model has it. Relative paths start at the
// project.
struct LakeExecutable {
  struct Module {
    std::string name, source;
    // What Lean compiled it to, grouped as Lean's importer takes that.
    std::vector<std::vector<std::string>> files;
    // For the C compiler: those of the type of build, and those that the lakefile adds.
    std::vector<std::string> build_flags, flags;
  };

  // What `lake build` knows it by, and the file that that makes.
  std::string target, file;
  // The root, and then all that it imports from the project and its dependencies.
  std::vector<Module> modules;
  // Interpreted code must find the executable's state under Lean's names.
  bool supports_interpreter = false;
  // Lake compiles and links with this. One that comes with Lean has no headers of the C library.
  std::string compiler;
  bool compiler_is_bundled = false;
  std::vector<std::string> compiler_flags;
  // The project's objects, libraries and flags. Lean's own objects for the modules are among them
  // only if it supports the interpreter.
  std::vector<std::string> link_words;
  // Lean's libraries.
  std::vector<std::string> lean_link_words;
  // NAME=VALUE, as `lake exe` sets them.
  std::vector<std::string> environment;
};

// What Lake said, but for what it had said before.
std::string WithoutReplays(std::string_view said);

// Has Lake build it. `name` may be empty if there is only one, or one default. Lake's new warnings
// go to the console, and a failure carries Lake's own words.
absl::StatusOr<LakeExecutable> BuildWithLake(const LeanToolchain& lean,
                                             const std::filesystem::path& project,
                                             const std::string& name, const Console& console);

}  // namespace reclaim

#endif  // RECLAIM_TOOLCHAINS_LEAN_LAKE_H_
