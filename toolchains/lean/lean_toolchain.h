#ifndef RECLAIM_TOOLCHAINS_LEAN_LEAN_TOOLCHAIN_H_
#define RECLAIM_TOOLCHAINS_LEAN_LEAN_TOOLCHAIN_H_

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "reclaim/system/console.h"
#include "reclaim/system/files.h"
#include "reclaim/system/process.h"

namespace reclaim {

// An installation of Lean. No version number decides whether we can use it: what we rely on is
// tried once, and a refusal names what differs.
class LeanToolchain {
 public:
  // The release that an error suggests.
  static constexpr std::string_view kTestedVersion = "4.33.0";

  // `command` is Lean's executable. It is asked in `folder`, where elan may choose another Lean.
  static absl::StatusOr<LeanToolchain> Find(const std::string& command,
                                            const std::filesystem::path& folder = {});

  const std::filesystem::path& prefix() const { return prefix_; }
  // Where to keep what holds for this installation.
  const std::filesystem::path& cache() const { return cache_; }

  // One of its programs. The others come last on PATH, so that `cc` stays the user's.
  Process Tool(std::string_view name, std::vector<std::string> arguments) const;

  // The command that runs the Lean program `source`, which is compiled on first use. Its arguments
  // follow, and it finds modules on `module_path`. `purpose` is "the exporter" or the like.
  absl::StatusOr<Process> Script(std::string_view purpose, std::string_view source,
                                 std::string_view module_path, const Console& console) const;

  // An error that says that this Lean cannot be used, because of `why`.
  absl::Status Refusal(std::string_view why, std::string_view details) const;

 private:
  std::filesystem::path prefix_, cache_;
  std::string version_;
  // Stands in for a cache that cannot be written.
  std::shared_ptr<TemporaryFolder> temporary_;
};

}  // namespace reclaim

#endif  // RECLAIM_TOOLCHAINS_LEAN_LEAN_TOOLCHAIN_H_
