#ifndef RECLAIM_DRIVER_INPUT_H_
#define RECLAIM_DRIVER_INPUT_H_

#include <iosfwd>

#include "absl/status/statusor.h"
#include "reclaim/driver/console.h"
#include "reclaim/driver/flags.h"
#include "reclaim/driver/program.h"

namespace reclaim {

// Reads the first file of the command line with the front end that its extension names. Standard
// input (`-`) and other names are told apart by how they begin. `is_native` says that an executable
// will be made.
absl::StatusOr<Program> LoadInput(const CommandLine& line, const Console& console,
                                  bool is_native = false);

// To the file that `flag` names, or to standard output. It never overwrites an input.
absl::Status WriteOutput(const CommandLine& line, const Console& console, std::string_view contents,
                         std::string_view flag = "-o", bool executable = false);

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_INPUT_H_
