#ifndef RECLAIM_TOOLCHAINS_LEAN_KEPT_BUILD_H_
#define RECLAIM_TOOLCHAINS_LEAN_KEPT_BUILD_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "reclaim/toolchains/c/native.h"

namespace reclaim {

// The executable of a Lake project, kept from one command to the next. It is used again if Lake
// finds its own build up to date, and no file has changed that Reclaim, the C compiler or the
// linker read.
class KeptBuild {
 public:
  // `command` has all that the command line says about the executable.
  KeptBuild(Cache::Place place, std::string_view command);

  absl::StatusOr<std::optional<Executable>> Find(const Console& console);
  void Keep(const Program::Origin& origin, const Executable& executable);

 private:
  Cache cache_;
  std::string key_;
};

}  // namespace reclaim

#endif  // RECLAIM_TOOLCHAINS_LEAN_KEPT_BUILD_H_
