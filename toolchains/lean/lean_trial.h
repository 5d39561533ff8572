#ifndef RECLAIM_TOOLCHAINS_LEAN_LEAN_TRIAL_H_
#define RECLAIM_TOOLCHAINS_LEAN_LEAN_TRIAL_H_

#include "absl/status/status.h"
#include "reclaim/system/console.h"
#include "reclaim/toolchains/lean/lean_toolchain.h"

namespace reclaim {

// Builds and runs a small program, once for each installation of Lean, and refuses one with which
// it goes wrong. With `counts`, the program must also see its own allocations, and leak nothing.
absl::Status SelfTest(const LeanToolchain& lean, bool counts, const Console& console);

}  // namespace reclaim

#endif  // RECLAIM_TOOLCHAINS_LEAN_LEAN_TRIAL_H_
