#include "reclaim/driver/lean_export.h"

#include <functional>

#include "absl/strings/str_cat.h"
#include "reclaim/base/status.h"
#include "reclaim/driver/files.h"
#include "reclaim/driver/process.h"

namespace reclaim {
namespace {

namespace fs = std::filesystem;

std::string Fingerprint(std::string_view text) {
  return absl::StrCat(absl::Hex(std::hash<std::string_view>()(text)), "-", text.size());
}

// Where exports are kept, or `otherwise` if that cannot be written.
fs::path CacheFolder(const LeanToolchain& lean, const fs::path& otherwise) {
  const std::string base =
      EnvironmentVariable("XDG_CACHE_HOME", EnvironmentVariable("HOME") + "/.cache");
  const fs::path folder = fs::absolute(EnvironmentVariable("RECLAIM_CACHE", base + "/reclaim")) /
                          "exports" /
                          Fingerprint(absl::StrCat(lean.prefix().string(), LeanExporterSource()));
  std::error_code error;
  fs::create_directories(folder, error);
  return WriteFile(folder / "Run.lean", "import ReclaimExport\n").ok() ? folder : otherwise;
}

// Changes if a kept export is damaged, or one of its modules that do not come with Lean is rebuilt.
std::string Seal(std::string_view text, const lean::Export& exported) {
  std::string all = Fingerprint(text);
  for (const lean::ModuleInfo& module : exported.modules) {
    if (module.in_library || module.name == kFileModule) continue;
    for (const char* extension : {".olean", ".olean.private", ".ir"})
      all +=
          Fingerprint(ReadFile(fs::path(module.olean).replace_extension(extension)).value_or(""));
  }
  return Fingerprint(all);
}

class Exporter {
 public:
  Exporter(const LeanToolchain& lean, const ExportRequest& request, const Console& console,
           const fs::path& scratch)
      : lean_(lean),
        request_(request),
        console_(console),
        scratch_(scratch),
        cache_(CacheFolder(lean, scratch)) {}

  absl::StatusOr<lean::Export> Run(int jobs) {
    std::string key = absl::StrCat(request_.module, "\n", request_.module_path, "\n");
    if (!request_.file.empty()) {
      RECLAIM_ASSIGN_OR_RETURN(const std::string text, ReadFile(request_.file));
      // A program can embed the files beside it, and its own path.
      absl::StrAppend(&key, fs::absolute(request_.file).string(), "\n", text);
    }
    const bool is_cached =
        request_.mode == "program" && key.find("include_str") == std::string::npos;
    const fs::path entry = cache_ / Fingerprint(key);
    if (const absl::StatusOr<std::string> kept = ReadFile(entry); is_cached && kept.ok()) {
      const size_t end = kept->find('\n');
      const std::string_view text = std::string_view(*kept).substr(end + 1);
      absl::StatusOr<lean::Export> exported = lean::ReadExport(text, jobs);
      if (exported.ok() && kept->substr(0, end) == Seal(text, *exported)) return exported;
    }
    RECLAIM_ASSIGN_OR_RETURN(const std::string text, Export());
    RECLAIM_ASSIGN_OR_RETURN(lean::Export exported, lean::ReadExport(text, jobs));
    if (is_cached) WriteFile(entry, absl::StrCat(Seal(text, exported), "\n", text)).IgnoreError();
    return exported;
  }

 private:
  absl::StatusOr<Captured> Lean(std::string_view step, std::vector<std::string> words) {
    const Progress progress(console_, step);
    Process process = lean_.Tool("lean", std::move(words));
    process.environment.push_back(
        absl::StrCat("LEAN_PATH=", scratch_.string(), ":", cache_.string(),
                     request_.module_path.empty() ? "" : ":", request_.module_path));
    // This is for the program that is built, and far too little for a compiler.
    process.environment.emplace_back("LEAN_STACK_SIZE_KB=1048576");
    RECLAIM_ASSIGN_OR_RETURN(Captured said, Capture(process));
    if (said.status == 0) return said;
    return absl::InvalidArgumentError(process.words[1] == "--run" ? "error: " + said.errors
                                                                  : said.output + said.errors);
  }

  absl::Status CompileExporter() {
    RECLAIM_RETURN_IF_ERROR(WriteFile(cache_ / "Run.lean", "import ReclaimExport\n"));
    if (fs::exists(cache_ / "ReclaimExport.olean")) return absl::OkStatus();
    const fs::path source = scratch_ / "ReclaimExport.lean",
                   compiled = scratch_ / "ReclaimExport.olean";
    RECLAIM_RETURN_IF_ERROR(WriteFile(source, LeanExporterSource()));
    RECLAIM_RETURN_IF_ERROR(
        Lean("Preparing the exporter (once)", {"-R", scratch_, "-o", compiled, source}).status());
    RECLAIM_ASSIGN_OR_RETURN(const std::string contents, ReadFile(compiled));
    return WriteFile(cache_ / "ReclaimExport.olean", contents);
  }

  absl::StatusOr<std::string> Export() {
    std::string module = request_.module;
    if (!request_.file.empty()) {
      module = kFileModule;
      const std::string file =
          request_.file.string().starts_with('-') ? fs::path(".") / request_.file : request_.file;
      RECLAIM_ASSIGN_OR_RETURN(
          const Captured said,
          Lean("Compiling with Lean",
               {"-R", fs::weakly_canonical(fs::absolute(request_.file)).parent_path(), "-o",
                scratch_ / (module + ".olean"), file}));
      console_.err << said.output << said.errors;
    }
    RECLAIM_RETURN_IF_ERROR(CompileExporter());
    RECLAIM_ASSIGN_OR_RETURN(
        Captured said,
        Lean("Exporting from Lean", {"--run", cache_ / "Run.lean", request_.mode, module}));
    return std::move(said.output);
  }

  const LeanToolchain& lean_;
  const ExportRequest& request_;
  const Console& console_;
  const fs::path scratch_, cache_;
};

}  // namespace

absl::StatusOr<lean::Export> ExportLean(const LeanToolchain& lean, const ExportRequest& request,
                                        const Console& console, int jobs) {
  RECLAIM_ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Create());
  return Exporter(lean, request, console, scratch.path()).Run(jobs);
}

}  // namespace reclaim
