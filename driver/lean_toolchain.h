#ifndef RECLAIM_DRIVER_LEAN_TOOLCHAIN_H_
#define RECLAIM_DRIVER_LEAN_TOOLCHAIN_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "reclaim/driver/process.h"

namespace reclaim {

// An installation of the one version of Lean whose compiler we can read.
class LeanToolchain {
 public:
  static constexpr std::string_view kVersion = "4.33.0";

  // `command` is Lean's executable. An error says what to install.
  static absl::StatusOr<LeanToolchain> Find(const std::string& command);

  const std::filesystem::path& prefix() const { return prefix_; }

  // One of its programs, with the others first on PATH.
  Process Tool(std::string_view name, std::vector<std::string> arguments) const;

 private:
  std::filesystem::path prefix_;
};

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_LEAN_TOOLCHAIN_H_
