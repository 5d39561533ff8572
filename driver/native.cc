#include "reclaim/driver/native.h"

#include "absl/strings/str_cat.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/driver/c_compiler.h"
#include "reclaim/driver/files.h"

namespace reclaim {

absl::StatusOr<CProgram> EmitProgram(const Program& program, EmitCOptions options) {
  options.runtime = program.runtime ? &*program.runtime : nullptr;
  return EmitC(program.module, options);
}

absl::StatusOr<Executable> BuildExecutable(const Program& program, EmitCOptions options,
                                           const CommandLine& line, const Console& console) {
  if (!program.module.main.valid() && line.files.size() <= 1) {
    return UsageError(
        "the program has no `main`; give a C file that has one, or build with --emit=c");
  }
  options.split = true;
  RECLAIM_ASSIGN_OR_RETURN(CProgram emitted, EmitProgram(program, options));
  RECLAIM_ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Create());
  NativeJob job{.program = emitted, .jobs = program.module.jobs, .recipe = program.recipe};
  if (!line.files.empty()) {
    job.other_files = {line.files.begin() + 1, line.files.end()};
    job.header_name = std::filesystem::path(line.files[0]).stem().string() + ".h";
  }
  const CCompiler compiler = CCompiler::FromEnvironment(program.recipe.compiler);
  NativeProgram built;
  {
    const Progress progress(console, "Compiling the C");
    RECLAIM_ASSIGN_OR_RETURN(built, CompileC(compiler, job, folder.path()));
  }
  console.err << built.warnings;
  return Executable{std::move(folder), built.executable, std::move(emitted.sites)};
}

absl::Status CheckOtherFiles(const CommandLine& line, bool links) {
  for (size_t i = 1; i < line.files.size(); ++i) {
    const std::filesystem::path extension = std::filesystem::path(line.files[i]).extension();
    if (links &&
        (extension == ".c" || extension == ".o" || extension == ".a" || extension == ".so"))
      continue;
    return UsageError(
        absl::StrCat("cannot use ", Quote(line.files[i]),
                     ": only C files, objects and libraries can follow the input, and only in a "
                     "native build; the program's arguments go after `--`"));
  }
  return absl::OkStatus();
}

}  // namespace reclaim
