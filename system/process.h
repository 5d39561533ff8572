#ifndef RECLAIM_SYSTEM_PROCESS_H_
#define RECLAIM_SYSTEM_PROCESS_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace reclaim {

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

// The file that `RunProcess` would run for this word, or the word itself.
std::filesystem::path FindProgram(const std::string& word);

// Splits at spaces, except inside quotes, as for the value of CFLAGS.
std::vector<std::string> SplitWords(std::string_view text);

}  // namespace reclaim

#endif  // RECLAIM_SYSTEM_PROCESS_H_
