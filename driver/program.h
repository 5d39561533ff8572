#ifndef RECLAIM_DRIVER_PROGRAM_H_
#define RECLAIM_DRIVER_PROGRAM_H_

#include <optional>
#include <string>
#include <vector>

#include "reclaim/backends/c/emit_c.h"
#include "reclaim/driver/process.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// A module, with what its language needs to make an executable of it.
struct Program {
  Module module;
  // By default, our own.
  std::optional<CRuntime> runtime;
  std::vector<std::string> c_flags;
  // By default, the C compiler.
  Process linker;
  std::vector<std::string> link_flags;
  // Further flags for a build that counts allocations.
  std::vector<std::string> counting_link_flags;
};

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_PROGRAM_H_
