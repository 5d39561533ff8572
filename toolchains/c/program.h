#ifndef RECLAIM_TOOLCHAINS_C_PROGRAM_H_
#define RECLAIM_TOOLCHAINS_C_PROGRAM_H_

#include <optional>
#include <string>
#include <vector>

#include "reclaim/backends/c/emit_c.h"
#include "reclaim/ir/module.h"
#include "reclaim/toolchains/c/c_compiler.h"

namespace reclaim {

// A module, with what its language needs to make an executable of it.
struct Program {
  Module module;
  // By default, our own.
  std::optional<CRuntime> runtime;
  BuildRecipe recipe;
  // NAME=VALUE, for when we run it.
  std::vector<std::string> environment;

  // Of a program whose own build tool can tell that nothing has changed.
  struct Origin {
    // Brings these files up to date.
    Process refresh;
    std::vector<std::filesystem::path> files;
    // None was read before.
    std::filesystem::file_time_type read_from;
  };
  std::optional<Origin> origin;
};

}  // namespace reclaim

#endif  // RECLAIM_TOOLCHAINS_C_PROGRAM_H_
