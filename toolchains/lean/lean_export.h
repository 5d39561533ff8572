#ifndef RECLAIM_TOOLCHAINS_LEAN_LEAN_EXPORT_H_
#define RECLAIM_TOOLCHAINS_LEAN_LEAN_EXPORT_H_

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "reclaim/frontends/lean/export_format.h"
#include "reclaim/system/console.h"
#include "reclaim/toolchains/lean/lean_toolchain.h"

namespace reclaim {

struct ExportRequest {
  // "program", "hosted", "library" or "counted": see Export.lean.
  std::string mode;
  // Either a module that is already compiled, or a file.
  std::string module;
  std::filesystem::path file;
  // Folders of compiled modules, separated by colons.
  std::string module_path;
  // By name, the compiled files of modules that are not in those.
  std::map<std::string, std::vector<std::vector<std::string>>> module_files;
  // The project that the module is of, if any.
  std::filesystem::path project;
};

// The module that a single file is compiled as.
inline constexpr std::string_view kFileModule = "ReclaimInput";

// Runs the exporter. A program's export is kept, and used again while what Lean made of its modules
// is the same. Sources prove nothing, since an elaborator may read any file. Lean's errors and
// warnings are passed on as it wrote them.
absl::StatusOr<lean::Export> ExportLean(const LeanToolchain& lean, const ExportRequest& request,
                                        const Console& console, int jobs);

}  // namespace reclaim

#endif  // RECLAIM_TOOLCHAINS_LEAN_LEAN_EXPORT_H_
