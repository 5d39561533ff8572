#include "reclaim/driver/lean_input.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"
#include "reclaim/backends/runtime/sources.h"
#include "reclaim/base/status.h"
#include "reclaim/driver/files.h"
#include "reclaim/driver/lake.h"
#include "reclaim/driver/lean_export.h"
#include "reclaim/frontends/lean/translate.h"

namespace reclaim {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<CRuntime> LeanRuntime(const LeanToolchain& lean, const std::string& glue) {
  CRuntime runtime{std::string(RuntimeLeanHeader()), absl::StrCat(RuntimeLeanSource(), glue)};
  RECLAIM_ASSIGN_OR_RETURN(const std::string header,
                           ReadFile(lean.prefix() / "include/lean/lean.h"));
  const RE2 declaration(R"((?m)^(?:static|LEAN_EXPORT)[^(\n]*\b(lean_\w+) ?\()");
  std::string_view rest = header;
  for (std::string name; RE2::FindAndConsume(&rest, declaration, &name);)
    runtime.declared.insert(name);
  // The C compiler has instructions for these.
  for (const std::string name : {"sqrt", "fabs", "floor", "ceil"})
    runtime.declared.insert({name, name + "f"});
  return runtime;
}

lean::SourceFinder SourcesIn(const std::string& source_path, const fs::path& file) {
  return [=](const std::string& module) -> std::optional<std::pair<std::string, std::string>> {
    std::vector<fs::path> candidates;
    if (module == kFileModule) candidates.push_back(file);
    for (const std::string_view folder : absl::StrSplit(source_path, ':', absl::SkipEmpty())) {
      candidates.push_back(
          fs::proximate(fs::path(folder) / (absl::StrReplaceAll(module, {{".", "/"}}) + ".lean")));
    }
    for (const fs::path& path : candidates) {
      if (absl::StatusOr<std::string> text = ReadFile(path); text.ok())
        return std::pair(path.string(), *std::move(text));
    }
    return std::nullopt;
  };
}

}  // namespace

bool IsLeanInput(const CommandLine& line) {
  std::error_code ignored;
  return line.Has("--lean-module") ||
         (!line.files.empty() && (absl::EndsWithIgnoreCase(line.files[0], ".lean") ||
                                  fs::is_directory(line.files[0], ignored)));
}

absl::StatusOr<Program> LoadLean(const CommandLine& line, const Console& console) {
  ExportRequest request{.mode = "program", .module_path = EnvironmentVariable("LEAN_PATH")};
  std::error_code ignored;
  if (line.Has("--lean-module")) {
    request.mode = "library";
    request.module = line.Value("--lean-module");
  } else if (!fs::is_directory(line.files[0], ignored)) {
    request.file = line.files[0];
    RECLAIM_RETURN_IF_ERROR(ReadFile(request.file).status());
  }
  RECLAIM_ASSIGN_OR_RETURN(const LeanToolchain lean,
                           LeanToolchain::Find(line.Value("--lean", "lean")));
  LakeExecutable project{.source_path = EnvironmentVariable("LEAN_SRC_PATH")};
  if (request.module.empty() && request.file.empty()) {
    {
      const Progress progress(console, "Building with Lake");
      RECLAIM_ASSIGN_OR_RETURN(project, BuildWithLake(lean, line.files[0], line.Value("--exe")));
    }
    console.err << project.messages;
    request.module = project.root_module;
    request.module_path = project.module_path;
  }
  RECLAIM_ASSIGN_OR_RETURN(const int jobs, Jobs(line));
  RECLAIM_ASSIGN_OR_RETURN(const lean::Export exported, ExportLean(lean, request, console, jobs));
  RECLAIM_ASSIGN_OR_RETURN(lean::Translation translation,
                           lean::Translate(exported, SourcesIn(project.source_path, request.file)));
  Program program{std::move(translation.module)};
  if (request.mode == "program" && !program.module.main.valid())
    return UsageError("the Lean program has no `main`");
  RECLAIM_ASSIGN_OR_RETURN(program.runtime, LeanRuntime(lean, translation.glue));
  program.c_flags = {
      "-O3", "-DNDEBUG", "-fPIE", "-fstack-clash-protection", "-I", lean.prefix() / "include"};
  program.linker = lean.Tool("leanc", {});
  program.link_flags = std::move(project.link_words);
  program.counting_link_flags = {"-Wl,--wrap=malloc,--wrap=free"};
  return program;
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
