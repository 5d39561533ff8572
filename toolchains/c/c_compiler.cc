#include "reclaim/toolchains/c/c_compiler.h"

#include "absl/strings/str_cat.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/parallel.h"
#include "reclaim/system/files.h"
#include "reclaim/system/process.h"

namespace reclaim {
namespace {

namespace fs = std::filesystem;

void Append(std::vector<std::string>& words, const std::vector<std::string>& more) {
  words.insert(words.end(), more.begin(), more.end());
}

// Gives what the tool said.
absl::StatusOr<std::string> RunTool(Process process, const fs::path& folder) {
  process.environment.push_back("TMPDIR=" + folder.string());
  const absl::StatusOr<Captured> said = Capture(process);
  if (!said.ok()) {
    return absl::FailedPreconditionError(
        absl::StrCat(said.status().message(),
                     "\nInstall a C compiler, name one in CC, or use `run --interpret`."));
  }
  if (said->status == 0) return said->output + said->errors;
  return absl::FailedPreconditionError(absl::StrCat(said->output, said->errors,
                                                    "error: the C compiler `", process.words[0],
                                                    "` failed with status ", said->status));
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
  std::vector<Process> commands(files.size(), compile);
  for (const BuildRecipe::Unit& unit : recipe.units) {
    RECLAIM_RETURN_IF_ERROR(WriteFile(
        files.emplace_back(folder / absl::StrCat("externs", files.size(), ".c")), unit.source));
    commands.push_back(unit.compiler);
  }
  std::vector<absl::StatusOr<std::string>> said(files.size(), "");
  ParallelFor(files.size(), job.jobs, [&](size_t i) {
    if (!files[i].ends_with(".c")) return;
    const std::string object = folder / absl::StrCat("unit", i, ".o");
    commands[i].folder = recipe.folder;
    Append(commands[i].words, {"-c", "-o", object, std::exchange(files[i], object)});
    said[i] = RunTool(commands[i], folder);
  });
  NativeProgram built{folder / "program"};
  for (const absl::StatusOr<std::string>& words : said) {
    RECLAIM_RETURN_IF_ERROR(words.status());
    built.warnings += *words;
  }
  Process link = recipe.linker.words.empty() ? Process{compiler.command} : recipe.linker;
  link.folder = recipe.folder;
  Append(link.words, compiler.flags);
  Append(link.words, {"-o", built.executable});
  Append(link.words, files);
  Append(link.words, recipe.link_flags);
  Append(link.words, compiler.link_flags);
  Append(link.words, recipe.last_link_flags);
  Append(link.words, {"-lm", "-pthread"});
  RECLAIM_ASSIGN_OR_RETURN(const std::string linked, RunTool(std::move(link), folder));
  built.warnings += linked;
  return built;
}

}  // namespace reclaim
