#include "reclaim/driver/input.h"

#include <filesystem>
#include <istream>
#include <iterator>
#include <ostream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/frontends/bril/bril.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/system/files.h"
#include "reclaim/toolchains/lean/lean_program.h"
#include "reclaim/toolchains/lean/lean_trial.h"

namespace reclaim {
namespace {

constexpr size_t kMaxInputBytes = size_t{256} << 20;

absl::StatusOr<std::string> ReadStream(std::istream& in) {
  std::string text, chunk(1 << 16, '\0');
  while (in.read(chunk.data(), std::ssize(chunk)).gcount() > 0) {
    text.append(chunk, 0, in.gcount());
    if (text.size() > kMaxInputBytes)
      return UsageError(
          absl::StrCat("the input is larger than the limit of ", kMaxInputBytes >> 20, " MiB"));
  }
  return text;
}

// C that is pasted into a larger file.
absl::StatusOr<std::string> ReadSource(const std::filesystem::path& path) {
  RECLAIM_ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kMaxInputBytes));
  return absl::StrCat(WithoutByteOrderMark(text), "\n");
}

bool LooksLikeBril(std::string_view text) {
  text = absl::StripLeadingAsciiWhitespace(WithoutByteOrderMark(text));
  return text.starts_with('@') || text.starts_with('{') || text.starts_with('#') ||
         text.starts_with("from");
}

absl::StatusOr<Module> LoadRir(const std::string& text, const std::filesystem::path& path,
                               const Options& options, const Console& console) {
  const auto read_source = [&](const std::string& name) {
    const std::filesystem::path source = path.parent_path() / name;
    std::error_code ignored;
    return std::filesystem::is_regular_file(source, ignored)
               ? ReadFile(source, kMaxInputBytes).value_or("")
               : "";
  };
  std::vector<Diagnostic> warnings;
  const bool warns = (options.command & (kBuild | kRun)) != 0 && !options.no_warnings;
  RECLAIM_ASSIGN_OR_RETURN(
      Module module, ParseWith({warns ? &warnings : nullptr, read_source}, text, path.string()));
  for (const Diagnostic& warning : warnings) console.err << module.sources.Render(warning) << "\n";
  return module;
}

absl::StatusOr<Module> LoadText(const Options& options, const Console& console) {
  if (options.files.empty()) return UsageError("no input file; see --help");
  const bool is_stdin = options.files[0] == "-";
  const std::string path = is_stdin ? "<stdin>" : options.files[0];
  RECLAIM_ASSIGN_OR_RETURN(const std::string text,
                           is_stdin ? ReadStream(console.in) : ReadFile(path, kMaxInputBytes));
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return absl::InvalidArgumentError(
        absl::StrCat(path, ":1:1: error: the file is in UTF-16; save it as UTF-8"));
  }
  const std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
  if (extension == ".rir" || (extension != ".bril" && extension != ".json" && !LooksLikeBril(text)))
    return LoadRir(text, path, options, console);
  return ParseBril(text, path,
                   {options.imports, [](const std::string& imported) {
                      absl::StatusOr<std::string> contents = ReadFile(imported, kMaxInputBytes);
                      return contents.ok() ? std::optional(*std::move(contents)) : std::nullopt;
                    }});
}

absl::StatusOr<Program> LoadLean(const Options& options, const Console& console, bool is_native) {
  LeanRequest request{.module = options.lean_module.value_or(""),
                      .executable = options.exe.value_or(""),
                      .counts = options.stats || options.profile,
                      .one_file = !is_native,
                      .jobs = options.jobs};
  if (std::error_code ignored; !options.lean_module) {
    (std::filesystem::is_directory(options.files[0], ignored) ? request.project : request.file) =
        options.files[0];
    if (!request.file.empty()) RECLAIM_RETURN_IF_ERROR(ReadFile(request.file).status());
  }
  RECLAIM_ASSIGN_OR_RETURN(const LeanToolchain lean,
                           LeanToolchain::Find(options.lean.value_or("lean"), request.project));
  if (is_native) RECLAIM_RETURN_IF_ERROR(SelfTest(lean, request.counts, console));
  return LoadLeanProgram(lean, request, console);
}

}  // namespace

bool IsLeanInput(const Options& options) {
  std::error_code ignored;
  return options.lean_module ||
         (!options.files.empty() && (absl::EndsWithIgnoreCase(options.files[0], ".lean") ||
                                     std::filesystem::is_directory(options.files[0], ignored)));
}

absl::Status CheckOtherFiles(const Options& options, bool links) {
  for (size_t i = 1; i < options.files.size(); ++i) {
    const std::filesystem::path extension = std::filesystem::path(options.files[i]).extension();
    if (links &&
        (extension == ".c" || extension == ".o" || extension == ".a" || extension == ".so"))
      continue;
    return UsageError(
        absl::StrCat("cannot use ", Quote(options.files[i]),
                     ": only C files, objects and libraries can follow the input, and only in a "
                     "native build; the program's arguments go after `--`"));
  }
  return absl::OkStatus();
}

absl::StatusOr<Program> LoadInput(const Options& options, const Console& console, bool is_native) {
  Program program;
  if (IsLeanInput(options)) {
    RECLAIM_ASSIGN_OR_RETURN(program, LoadLean(options, console, is_native));
  } else {
    RECLAIM_ASSIGN_OR_RETURN(program.module, LoadText(options, console));
  }
  if (options.runtime) {
    if (program.runtime) return UsageError("a Lean program has its runtime already");
    std::filesystem::path path = *options.runtime;
    program.runtime.emplace();
    RECLAIM_ASSIGN_OR_RETURN(program.runtime->header, ReadSource(path));
    RECLAIM_ASSIGN_OR_RETURN(program.runtime->source, ReadSource(path.replace_extension(".c")));
  }
  if (program.origin && options.lean) program.origin->files.push_back(FindProgram(*options.lean));
  if (options.native) program.recipe.c_flags.emplace_back("-march=native");
  program.module.jobs = options.jobs;
  return program;
}

absl::Status WriteOutput(const Options& options, const Console& console, std::string_view contents,
                         const Options::Text& file, bool executable) {
  const std::string path = file.value_or("-");
  if (path == "-") {
    return console.out << contents << std::flush
               ? absl::OkStatus()
               : absl::FailedPreconditionError("error: cannot write to standard output");
  }
  for (const std::string& input : options.files) {
    std::error_code ignored;
    if (std::filesystem::equivalent(input, path, ignored))
      return UsageError(absl::StrCat("the output would overwrite the input ", Quote(input)));
  }
  return WriteFile(path, contents, executable);
}

}  // namespace reclaim
