#ifndef RECLAIM_DRIVER_LEAN_INPUT_H_
#define RECLAIM_DRIVER_LEAN_INPUT_H_

#include "absl/status/statusor.h"
#include "reclaim/driver/console.h"
#include "reclaim/driver/flags.h"
#include "reclaim/driver/program.h"
#include "reclaim/frontends/lean/export_format.h"

namespace reclaim {

// Whether the command line names a .lean file, a Lake project's folder, or a module.
bool IsLeanInput(const CommandLine& line);

// `is_native` says that an executable will be made of it.
absl::StatusOr<Program> LoadLean(const CommandLine& line, const Console& console, bool is_native);

// Lean's own counted code for the module that --lean-module names, and for its imports.
absl::StatusOr<lean::Export> LoadCountedLean(const CommandLine& line, const Console& console);

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_LEAN_INPUT_H_
