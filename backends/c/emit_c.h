#ifndef RECLAIM_BACKENDS_C_EMIT_C_H_
#define RECLAIM_BACKENDS_C_EMIT_C_H_

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// A language's own runtime, for a module with `target fixed_layouts`. docs/runtime.md lists what it
// must provide.
struct CRuntime {
  // C text: what all emitted code sees, and what is compiled once, `main` included.
  std::string header;
  std::string source;
  // The foreign functions that the header declares or defines. Others are linked by their name.
  std::set<std::string> declared;
};

// What is written for speed, and optimised by the C compiler. The rest is quick to compile.
enum class Optimize : uint8_t {
  kNothing,
  // What repeats; but of very much that is only one loop deep, just the busiest part.
  kMostLoops,
  kAllLoops,
};

struct EmitCOptions {
  // Count allocations and reference operations, and report them at exit.
  bool stats = false;
  // Count them for each site too, and write that to the file that RECLAIM_PROFILE names.
  bool profile = false;
  // Spread a large program over several files, which can be compiled side by side. An edit of the
  // program changes few of them.
  bool split = false;
  const CRuntime* runtime = nullptr;
  // Give a debugger the positions and the names of functions that the module has.
  bool debug = false;
  // Run long loops over arrays on all cores, if the C is built with `-fopenmp`.
  bool parallel = false;
  Optimize optimize = Optimize::kMostLoops;
};

// A place in the user's code that a profile charges. Library code is charged to its caller.
struct ProfileSite {
  Location location;
  // The opcode, or the function that is called.
  std::string what;
};

struct CProgram {
  // One self-contained file: `cc -O2 FILE -lm -pthread` builds it. It has a `main` if the module
  // has.
  std::string source;
  // Declares the exported functions, and what C code needs to handle references.
  std::string header;
  // If the program was split: the other files, and what all of them include as `kSharedName`.
  std::vector<std::string> parts;
  std::string shared;
  static constexpr std::string_view kSharedName = "reclaim_shared.h";
  // By the numbers in the profile. The first is for the runtime itself.
  std::vector<ProfileSite> sites;
};

// Translates a module to C11. Tail calls take constant stack at any optimisation level. Names and
// strings of the module reach the output only as data.
//
// Needs: the explicit stage, verified and checked.
// Costs: near linear.
absl::StatusOr<CProgram> EmitC(const Module& module, const EmitCOptions& options = {});

}  // namespace reclaim

#endif  // RECLAIM_BACKENDS_C_EMIT_C_H_
