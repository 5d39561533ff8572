#ifndef RECLAIM_DRIVER_INPUT_H_
#define RECLAIM_DRIVER_INPUT_H_

#include <iosfwd>

#include "absl/status/statusor.h"
#include "reclaim/driver/flags.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Where a command reads and writes, so that tests can run it in their own process.
struct Console {
  std::istream& in;
  std::ostream& out;
  std::ostream& err;
};

// Reads the first file of the command line with the front end that its extension names. Standard
// input (`-`) and other names are told apart by how they begin.
absl::StatusOr<Module> LoadInput(const CommandLine& line, const Console& console);

// To the file that `flag` names, or to standard output. It never overwrites an input.
absl::Status WriteOutput(const CommandLine& line, const Console& console, std::string_view contents,
                         std::string_view flag = "-o", bool executable = false);

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_INPUT_H_
