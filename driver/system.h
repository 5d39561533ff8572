#ifndef RECLAIM_DRIVER_SYSTEM_H_
#define RECLAIM_DRIVER_SYSTEM_H_

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace reclaim {

// Files and processes. Failures are FailedPrecondition errors that name the path.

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

struct Process {
  // No shell sees these. The program is looked for on PATH.
  std::vector<std::string> words;
  // NAME=VALUE, on top of this process's own.
  std::vector<std::string> environment;
  std::filesystem::path folder;
  // Files for its standard output and error, which may be the same. By default they are ours.
  std::filesystem::path output, errors;
  bool output_to_errors = false;
};

struct ProcessResult {
  // 128 plus the signal, if one ended it.
  int status = 0;
  double cpu_seconds = 0;
  int64_t peak_kilobytes = 0;
};

absl::StatusOr<ProcessResult> RunProcess(const Process& process);

struct Captured {
  int status = 0;
  std::string output, errors;
};

// Runs it, and keeps what it writes.
absl::StatusOr<Captured> Capture(Process process);

// Splits at spaces, except inside quotes, as for the value of CFLAGS.
std::vector<std::string> SplitWords(std::string_view text);
std::string EnvironmentVariable(const char* name, std::string_view otherwise = "");

// From now on, an interrupt ends the running children and removes temporary files first. Call it
// before any thread starts.
void CleanUpOnInterrupt();
// Does the same for a process that is about to die, as far as it still can.
void CleanUpAfterCrash();

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_SYSTEM_H_
