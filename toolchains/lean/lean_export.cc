#include "reclaim/toolchains/lean/lean_export.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "nlohmann/json.hpp"
#include "reclaim/base/status.h"
#include "reclaim/system/cache.h"
#include "reclaim/system/files.h"
#include "reclaim/system/process.h"

namespace reclaim {
namespace {

namespace fs = std::filesystem;

class Exporter {
 public:
  Exporter(const LeanToolchain& lean, const ExportRequest& request, const Console& console,
           const fs::path& scratch)
      : lean_(lean),
        request_(request),
        console_(console),
        scratch_(scratch),
        module_(request.file.empty() ? request.module : kFileModule),
        module_path_(absl::StrCat(scratch.string(), request.module_path.empty() ? "" : ":",
                                  request.module_path)) {}

  absl::StatusOr<lean::Export> Run(int jobs) {
    if (!request_.file.empty()) RECLAIM_RETURN_IF_ERROR(CompileFile());
    const bool is_kept = request_.mode == "program" || request_.mode == "hosted";
    RECLAIM_ASSIGN_OR_RETURN(Cache::Place place, Cache::UsersPlace());
    Cache cache(is_kept ? std::move(place) : Cache::Place());
    if (const std::optional<std::string> kept = cache.Get(Key())) {
      const size_t end = kept->find('\n');
      const std::string_view text = std::string_view(*kept).substr(end + 1);
      absl::StatusOr<lean::Export> exported = lean::ReadExport(text, jobs);
      if (exported.ok() && kept->substr(0, end) == Seal(*exported)) return exported;
    }
    RECLAIM_ASSIGN_OR_RETURN(const std::string text, Export());
    RECLAIM_ASSIGN_OR_RETURN(lean::Export exported, lean::ReadExport(text, jobs));
    if (cache.is_on()) cache.Put(Key(), absl::StrCat(Seal(exported), "\n", text));
    return exported;
  }

 private:
  // One for each program, so that a new export replaces the old one.
  std::string Key() const {
    return Fingerprint(absl::StrCat(
        lean_.cache().string(), LeanExporterSource(), request_.mode, "\n", module_, "\n",
        request_.module_path, "\n",
        fs::absolute("." / request_.project / request_.file).lexically_normal().string()));
  }

  // All that Lean might load for the module, whichever folder it chooses.
  std::vector<std::string> FilesOf(const lean::ModuleInfo& module) const {
    std::vector<std::string> files;
    if (request_.module_files.contains(module.name)) {
      for (const std::vector<std::string>& group : request_.module_files.at(module.name))
        files.insert(files.end(), group.begin(), group.end());
      return files;
    }
    for (const std::string_view folder : absl::StrSplit(module_path_, ':')) {
      for (const char* extension : {".olean", ".olean.server", ".olean.private", ".ir"})
        files.push_back(fs::path(folder) / (module.path + extension));
    }
    return files;
  }

  // Changes if Lean makes anything else of one of the user's modules.
  std::string Seal(const lean::Export& exported) const {
    std::string all;
    for (const lean::ModuleInfo& module : exported.modules) {
      if (module.in_library) continue;
      for (const std::string& file : FilesOf(module))
        absl::StrAppend(&all, " ", Fingerprint(ReadFile(file).value_or("")));
    }
    return Fingerprint(all);
  }

  absl::Status CompileFile() {
    const Progress progress(console_, "Compiling with Lean");
    const fs::path& file = request_.file;
    Process lean = lean_.Tool("lean", {"-R", fs::weakly_canonical(fs::absolute(file)).parent_path(),
                                       "-o", scratch_ / (module_ + ".olean"),
                                       file.string().starts_with('-') ? "." / file : file});
    lean.environment.push_back("LEAN_PATH=" + module_path_);
    RECLAIM_ASSIGN_OR_RETURN(const Captured said, Capture(lean));
    if (said.status != 0) return absl::InvalidArgumentError(said.output + said.errors);
    console_.err << said.output << said.errors;
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Export() {
    RECLAIM_ASSIGN_OR_RETURN(Process exporter, lean_.Script("the exporter", LeanExporterSource(),
                                                            module_path_, console_));
    const fs::path files = scratch_ / "files.json";
    RECLAIM_RETURN_IF_ERROR(WriteFile(files, nlohmann::json(request_.module_files).dump()));
    exporter.words.insert(exporter.words.end(), {request_.mode, module_, files});
    const Progress progress(console_, "Exporting from Lean");
    RECLAIM_ASSIGN_OR_RETURN(Captured said, Capture(exporter));
    if (said.status != 0) return absl::InvalidArgumentError("error: " + said.errors);
    return std::move(said.output);
  }

  const LeanToolchain& lean_;
  const ExportRequest& request_;
  const Console& console_;
  const fs::path scratch_;
  const std::string module_, module_path_;
};

}  // namespace

absl::StatusOr<lean::Export> ExportLean(const LeanToolchain& lean, const ExportRequest& request,
                                        const Console& console, int jobs) {
  RECLAIM_ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Create());
  return Exporter(lean, request, console, scratch.path()).Run(jobs);
}

}  // namespace reclaim
