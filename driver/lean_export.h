#ifndef RECLAIM_DRIVER_LEAN_EXPORT_H_
#define RECLAIM_DRIVER_LEAN_EXPORT_H_

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "reclaim/driver/console.h"
#include "reclaim/driver/lean_toolchain.h"
#include "reclaim/frontends/lean/export_format.h"

namespace reclaim {

struct ExportRequest {
  // "program", "library" or "counted": see Export.lean.
  std::string mode;
  // Either a module that is already compiled, or a file.
  std::string module;
  std::filesystem::path file;
  // Folders of compiled modules, separated by colons.
  std::string module_path;
};

// The module that a single file is compiled as.
inline constexpr std::string_view kFileModule = "ReclaimInput";

// Runs the exporter. A program's export is cached, and used again while the file and the modules
// that it imports are the same. Lean's errors and warnings are passed on as it wrote them.
absl::StatusOr<lean::Export> ExportLean(const LeanToolchain& lean, const ExportRequest& request,
                                        const Console& console, int jobs);

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_LEAN_EXPORT_H_
