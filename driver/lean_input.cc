#include "reclaim/driver/lean_input.h"

#include "absl/strings/match.h"
#include "reclaim/base/status.h"
#include "reclaim/driver/files.h"
#include "reclaim/driver/lean_export.h"
#include "reclaim/driver/lean_program.h"
#include "reclaim/driver/lean_trial.h"

namespace reclaim {

namespace fs = std::filesystem;

bool IsLeanInput(const CommandLine& line) {
  std::error_code ignored;
  return line.Has("--lean-module") ||
         (!line.files.empty() && (absl::EndsWithIgnoreCase(line.files[0], ".lean") ||
                                  fs::is_directory(line.files[0], ignored)));
}

absl::StatusOr<Program> LoadLean(const CommandLine& line, const Console& console, bool is_native) {
  LeanRequest request{.module = line.Value("--lean-module"),
                      .executable = line.Value("--exe"),
                      .counts = line.Has("--stats") || line.Has("--profile"),
                      .one_file = !is_native};
  RECLAIM_ASSIGN_OR_RETURN(request.jobs, Jobs(line));
  if (std::error_code ignored; !line.Has("--lean-module")) {
    (fs::is_directory(line.files[0], ignored) ? request.project : request.file) = line.files[0];
    if (!request.file.empty()) RECLAIM_RETURN_IF_ERROR(ReadFile(request.file).status());
  }
  RECLAIM_ASSIGN_OR_RETURN(const LeanToolchain lean,
                           LeanToolchain::Find(line.Value("--lean", "lean"), request.project));
  if (is_native) RECLAIM_RETURN_IF_ERROR(SelfTest(lean, request.counts, console));
  return LoadLeanProgram(lean, request, console);
}

absl::StatusOr<lean::Export> LoadCountedLean(const CommandLine& line, const Console& console) {
  RECLAIM_ASSIGN_OR_RETURN(const LeanToolchain lean,
                           LeanToolchain::Find(line.Value("--lean", "lean")));
  RECLAIM_ASSIGN_OR_RETURN(const int jobs, Jobs(line));
  return ExportLean(lean,
                    {"counted", line.Value("--lean-module"), {}, EnvironmentVariable("LEAN_PATH")},
                    console, jobs);
}

}  // namespace reclaim
