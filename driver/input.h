#ifndef RECLAIM_DRIVER_INPUT_H_
#define RECLAIM_DRIVER_INPUT_H_

#include <iosfwd>

#include "absl/status/statusor.h"
#include "reclaim/driver/options.h"
#include "reclaim/system/console.h"
#include "reclaim/toolchains/c/program.h"

namespace reclaim {

// Reads the first file of the command line with the front end that its extension names. Standard
// input (`-`) and other names are told apart by how they begin. `is_native` says that an executable
// will be made.
absl::StatusOr<Program> LoadInput(const Options& options, const Console& console,
                                  bool is_native = false);

// Whether the command line names a .lean file, a Lake project's folder, or a module.
bool IsLeanInput(const Options& options);

// An error unless the files after the first can be linked, and `links` says that they will be.
absl::Status CheckOtherFiles(const Options& options, bool links);

// To `file`, or to standard output. It never overwrites an input.
absl::Status WriteOutput(const Options& options, const Console& console, std::string_view contents,
                         const Options::Text& file, bool executable = false);

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_INPUT_H_
