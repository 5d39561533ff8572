#include "reclaim/toolchains/c/c_compiler.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "re2/re2.h"
#include "reclaim/base/status.h"
#include "reclaim/system/files.h"
#include "reclaim/system/process.h"
#include "reclaim/toolchains/c/objects.h"

namespace reclaim {
namespace {

namespace fs = std::filesystem;

void Append(std::vector<std::string>& words, const std::vector<std::string>& more) {
  words.insert(words.end(), more.begin(), more.end());
}

// The program's own files, and then the user's.
absl::StatusOr<std::vector<std::string>> WriteSources(const NativeJob& job,
                                                      const fs::path& folder) {
  std::vector<std::string> files = {folder / "program.c"};
  RECLAIM_RETURN_IF_ERROR(WriteFile(files[0], job.program.source));
  RECLAIM_RETURN_IF_ERROR(WriteFile(folder / job.header_name, job.program.header));
  if (!job.program.parts.empty())
    RECLAIM_RETURN_IF_ERROR(WriteFile(folder / CProgram::kSharedName, job.program.shared));
  for (const std::string& part : job.program.parts) {
    RECLAIM_RETURN_IF_ERROR(
        WriteFile(files.emplace_back(folder / absl::StrCat("part", files.size(), ".c")), part));
  }
  // A name that starts with `-` or `@` would be taken for options.
  for (const std::string& file : job.other_files)
    files.push_back(job.recipe.folder.empty() ? fs::path(".") / file : fs::absolute(file));
  return files;
}

// The user's words, with their paths spelled so that they hold in another folder.
std::vector<std::string> Anchored(std::vector<std::string> words) {
  for (std::string& word : words) {
    const size_t start = word.starts_with("-I") || word.starts_with("-L") ? 2 : 0;
    if (std::error_code ignored; fs::exists(word.substr(start), ignored))
      word = word.substr(0, start) + fs::absolute(word.substr(start)).string();
  }
  return words;
}

// The linker ends its list, which is for `make`, with a line `PATH:` for each file.
std::vector<fs::path> LinkedFiles(std::string_view list, const fs::path& folder) {
  std::vector<fs::path> files;
  for (std::string_view line : absl::StrSplit(list, '\n')) {
    if (absl::ConsumeSuffix(&line, ":"))
      files.push_back(folder /
                      absl::StrReplaceAll(line, {{"\\ ", " "}, {"\\#", "#"}, {"$$", "$"}}));
  }
  return files;
}

// The lines for the preprocessor. They decide what a source includes, and are few in a large one.
std::string DirectivesOf(std::string_view source) {
  static const LazyRE2 directive = {R"((?m)(^#(?:/\*(?s:.*?)\*/|\\\n|.)*\n))", RE2::Latin1};
  std::string directives;
  for (std::string_view line; RE2::FindAndConsume(&source, *directive, &line);) directives += line;
  return directives;
}

}  // namespace

CCompiler CCompiler::FromEnvironment(std::string otherwise) {
  CCompiler compiler{SplitWords(EnvironmentVariable("CC")),
                     SplitWords(EnvironmentVariable("CFLAGS")),
                     SplitWords(EnvironmentVariable("LDFLAGS"))};
  if (compiler.command.empty()) compiler.command = {std::move(otherwise)};
  return compiler;
}

absl::StatusOr<NativeProgram> CompileC(CCompiler compiler, const NativeJob& job,
                                       const fs::path& folder) {
  const BuildRecipe& recipe = job.recipe;
  if (!recipe.folder.empty()) {
    if (compiler.command[0].find('/') != std::string::npos)
      compiler.command[0] = fs::absolute(compiler.command[0]);
    compiler.flags = Anchored(std::move(compiler.flags));
    compiler.link_flags = Anchored(std::move(compiler.link_flags));
  }
  RECLAIM_ASSIGN_OR_RETURN(std::vector<std::string> files, WriteSources(job, folder));
  Process compile{compiler.command};
  Append(compile.words, {"-O2", "-iquote", folder});
  Append(compile.words, recipe.c_flags);
  Append(compile.words, compiler.flags);

  std::vector<Compilation> compilations;
  const auto add = [&](Process command, std::string& file, fs::path headers = {}) {
    command.folder = recipe.folder;
    const fs::path object = folder / absl::StrCat("unit", compilations.size(), ".o");
    compilations.push_back(
        {std::move(command), std::exchange(file, object), object, std::move(headers)});
  };
  const fs::path directives = folder / "reclaim_directives.h";
  RECLAIM_RETURN_IF_ERROR(WriteFile(directives, DirectivesOf(job.program.source)));
  for (size_t i = 0; i < files.size(); ++i) {
    if (!files[i].ends_with(".c")) continue;
    add(compile, files[i],
        i == 0                          ? directives
        : i <= job.program.parts.size() ? folder / CProgram::kSharedName
                                        : fs::path());
  }
  for (size_t i = 0; i < recipe.units.size(); ++i) {
    RECLAIM_RETURN_IF_ERROR(WriteFile(files.emplace_back(folder / absl::StrCat("externs", i, ".c")),
                                      recipe.units[i].source));
    add(recipe.units[i].compiler, files.back());
  }
  RECLAIM_ASSIGN_OR_RETURN(CompilerReport report,
                           MakeObjects(compilations, {folder, job.jobs, job.cache, job.console}));
  NativeProgram built{folder / "program", std::move(report.warnings)};
  Process link = recipe.linker.words.empty() ? Process{compiler.command} : recipe.linker;
  link.folder = recipe.folder;
  Append(link.words, compiler.flags);
  Append(link.words, {"-o", built.executable});
  Append(link.words, files);
  Append(link.words, recipe.link_flags);
  Append(link.words, compiler.link_flags);
  Append(link.words, recipe.last_link_flags);
  Append(link.words, {"-lm", "-pthread"});
  const bool lists_inputs = job.lists_inputs && !report.inputs.empty();
  const fs::path list = folder / "linked";
  if (lists_inputs) Append(link.words, {"-Xlinker", "--dependency-file=" + list.string()});
  std::optional<Progress> progress;
  if (job.console != nullptr) progress.emplace(*job.console, "Linking");
  RECLAIM_ASSIGN_OR_RETURN(const std::string linked, RunCompiler(link, folder));
  built.warnings += linked;
  if (!lists_inputs) return built;
  built.inputs = LinkedFiles(ReadFile(list).value_or(""), recipe.folder);
  if (built.inputs.empty()) return built;
  built.inputs.push_back(FindProgram(link.words[0]));
  built.inputs.insert(built.inputs.end(), report.inputs.begin(), report.inputs.end());
  std::erase_if(built.inputs, [&](const fs::path& input) { return input.parent_path() == folder; });
  return built;
}

}  // namespace reclaim
