#ifndef RECLAIM_SYSTEM_FILES_H_
#define RECLAIM_SYSTEM_FILES_H_

#include <filesystem>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace reclaim {

// Failures are FailedPrecondition errors that name the path.

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path,
                                     size_t max_bytes = size_t{1} << 30);

// Replaces the file in one step, or leaves it as it was. Devices and pipes are written to directly.
absl::Status WriteFile(const std::filesystem::path& path, std::string_view contents,
                       bool executable = false);

// The absolute path of TMPDIR, or else /tmp.
std::filesystem::path FolderForTemporaries();

// A folder that goes away with this object, or when the process is interrupted.
class TemporaryFolder {
 public:
  static absl::StatusOr<TemporaryFolder> Create();
  TemporaryFolder(TemporaryFolder&& other) noexcept;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  explicit TemporaryFolder(std::filesystem::path path);
  std::filesystem::path path_;
};

// "error: cannot `verb` `path`", and what the error number means.
absl::Status FileError(std::string_view verb, const std::filesystem::path& path, int error);

std::string EnvironmentVariable(const char* name, std::string_view otherwise = "");

}  // namespace reclaim

#endif  // RECLAIM_SYSTEM_FILES_H_
