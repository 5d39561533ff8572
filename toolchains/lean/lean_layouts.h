#ifndef RECLAIM_TOOLCHAINS_LEAN_LEAN_LAYOUTS_H_
#define RECLAIM_TOOLCHAINS_LEAN_LEAN_LAYOUTS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "reclaim/system/console.h"
#include "reclaim/toolchains/lean/lean_toolchain.h"

namespace reclaim {

enum class LeanAllocator : uint8_t { kMalloc, kMimalloc };

// Checks, once for each installation, that its objects are laid out as our runtime target expects.
// A refusal lists the facts that do not hold.
absl::StatusOr<LeanAllocator> CheckLayouts(const LeanToolchain& lean, const Console& console);

}  // namespace reclaim

#endif  // RECLAIM_TOOLCHAINS_LEAN_LEAN_LAYOUTS_H_
