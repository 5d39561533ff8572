#include "reclaim/toolchains/c/objects.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/parallel.h"
#include "reclaim/system/files.h"

namespace reclaim {
namespace {

namespace fs = std::filesystem;
using absl::StrCat;

bool UsesOtherFiles(std::string_view flag) {
  constexpr std::string_view kStarts[] = {"-fprofile",
                                          "-fauto-profile",
                                          "--coverage",
                                          "-ftest-coverage",
                                          "-save-temps",
                                          "-gsplit-dwarf",
                                          "-M",
                                          "-Wp,",
                                          "-Wa,",
                                          "-fplugin",
                                          "-specs",
                                          "-fdump",
                                          "-fopt-info",
                                          "-ftime",
                                          "-fstack-usage",
                                          "-fsanitize-ignorelist",
                                          "-fsanitize-blacklist",
                                          "-fsave-optimization-record"};
  return std::ranges::any_of(kStarts,
                             [&](std::string_view start) { return flag.starts_with(start); });
}

Process With(Process process, const std::vector<std::string>& words) {
  process.words.insert(process.words.end(), words.begin(), words.end());
  return process;
}

// An interrupt removes the folder, and so what a compiler leaves behind.
absl::StatusOr<Captured> CaptureIn(const fs::path& folder, Process process) {
  process.environment.push_back("TMPDIR=" + folder.string());
  return Capture(std::move(process));
}

class ObjectMaker {
 public:
  explicit ObjectMaker(const Workshop& workshop) : workshop_(workshop) {}

  absl::StatusOr<CompilerReport> Run(absl::Span<const Compilation> compilations) && {
    std::optional<Progress> progress;
    if (workshop_.console != nullptr) progress.emplace(*workshop_.console, "Compiling the C");
    std::map<fs::path, std::optional<std::string>> header_keys;
    for (const Compilation& one : compilations) {
      if (!one.only_header.empty() && !header_keys.contains(one.only_header))
        header_keys[one.only_header] = KeyOf(one.compiler, one.only_header);
    }
    std::vector<absl::StatusOr<std::string>> said(compilations.size(), "");
    size_t done = 0;
    ParallelFor(compilations.size(), workshop_.jobs, [&](size_t i) {
      const Compilation& one = compilations[i];
      std::optional<std::string> key = one.only_header.empty() ? KeyOf(one.compiler, one.source)
                                                               : header_keys.at(one.only_header);
      if (key && !one.only_header.empty()) *key += Fingerprint(ReadFile(one.source).value_or(""));
      said[i] = Make(one, key);
      const std::lock_guard lock(mutex_);
      knows_inputs_ &= key.has_value();
      if (progress) progress->Show(StrCat(++done, " of ", compilations.size(), " files"));
    });
    CompilerReport report;
    if (knows_inputs_) report.inputs = {inputs_.begin(), inputs_.end()};
    for (const absl::StatusOr<std::string>& words : said) {
      RECLAIM_RETURN_IF_ERROR(words.status());
      report.warnings += *words;
    }
    return report;
  }

 private:
  // None if the object is not to be kept, or if the preprocessor fails, which compiling will
  // report.
  std::optional<std::string> KeyOf(const Process& compiler, const fs::path& source) {
    if (workshop_.cache == nullptr || !workshop_.cache->is_on() ||
        std::ranges::any_of(compiler.words, UsesOtherFiles))
      return std::nullopt;
    const absl::StatusOr<Captured> said =
        CaptureIn(workshop_.folder, With(compiler, {"-E", "-dD", "-v", "-x", "c", source}));
    if (!said.ok() || said->status != 0) return std::nullopt;
    const fs::path program = FindProgram(compiler.words[0]);
    NoteInputs(said->output, program, compiler.folder);
    return Fingerprint(absl::StrReplaceAll(
        absl::StrJoin(
            {Stamp(program), absl::StrJoin(compiler.words, "\n"), said->errors, said->output},
            "\n"),
        {{workshop_.folder.string(), ""}}));
  }

  // The preprocessor marks where it enters a file with `# 1 "PATH"`.
  void NoteInputs(std::string_view preprocessed, const fs::path& program, const fs::path& folder) {
    const std::lock_guard lock(mutex_);
    inputs_.insert(program);
    for (const std::string_view line : absl::StrSplit(preprocessed, '\n')) {
      if (std::string path; line.starts_with("# 1 \"") &&
                            absl::CUnescape(line.substr(5, line.rfind('"') - 5), &path) &&
                            !path.starts_with('<') && !path.ends_with('/'))
        inputs_.insert(folder / path);
    }
  }

  // An entry has the warnings, a zero byte, and the object.
  absl::StatusOr<std::string> Make(const Compilation& one, const std::optional<std::string>& key) {
    if (const std::optional<std::string> entry = key ? workshop_.cache->Get(*key) : std::nullopt) {
      const size_t end = entry->find('\0');
      RECLAIM_RETURN_IF_ERROR(WriteFile(one.object, std::string_view(*entry).substr(end + 1)));
      return entry->substr(0, end);
    }

    RECLAIM_ASSIGN_OR_RETURN(
        std::string said,
        RunCompiler(With(one.compiler, {"-c", "-o", one.object, one.source}), workshop_.folder));
    // The user may have edited a file meanwhile.
    const bool is_ours = one.source.parent_path() == workshop_.folder;
    if (const absl::StatusOr<std::string> object = ReadFile(one.object);
        key && object.ok() && said.find('\0') == std::string::npos &&
        (is_ours || KeyOf(one.compiler, one.source) == key))
      workshop_.cache->Put(*key, StrCat(said, std::string(1, '\0'), *object));
    return said;
  }

  const Workshop& workshop_;
  std::mutex mutex_;
  std::set<fs::path> inputs_;
  bool knows_inputs_ = true;
};

}  // namespace

absl::StatusOr<std::string> RunCompiler(const Process& process, const fs::path& folder) {
  const absl::StatusOr<Captured> said = CaptureIn(folder, process);
  if (!said.ok()) {
    return absl::FailedPreconditionError(
        StrCat(said.status().message(),
               "\nInstall a C compiler, name one in CC, or use `run --interpret`."));
  }
  if (said->status == 0) return said->output + said->errors;
  return absl::FailedPreconditionError(StrCat(said->output, said->errors, "error: the C compiler `",
                                              process.words[0], "` failed with status ",
                                              said->status));
}

absl::StatusOr<CompilerReport> MakeObjects(absl::Span<const Compilation> compilations,
                                           const Workshop& workshop) {
  return ObjectMaker(workshop).Run(compilations);
}

}  // namespace reclaim
