#include "reclaim/toolchains/c/native.h"

#include "absl/strings/str_cat.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/system/files.h"
#include "reclaim/toolchains/c/c_compiler.h"

namespace reclaim {

absl::StatusOr<CProgram> EmitProgram(const Program& program, EmitCOptions options) {
  options.runtime = program.runtime ? &*program.runtime : nullptr;
  return EmitC(program.module, options);
}

absl::StatusOr<Executable> BuildExecutable(const Program& program, EmitCOptions options,
                                           const std::vector<std::string>& files,
                                           const Console& console) {
  if (!program.module.main.valid() && files.size() <= 1) {
    return absl::InvalidArgumentError(
        "error: the program has no `main`; give a C file that has one, or build with --emit=c");
  }
  options.split = true;
  CProgram emitted;
  {
    const Progress progress(console, "Emitting C");
    RECLAIM_ASSIGN_OR_RETURN(emitted, EmitProgram(program, options));
  }
  RECLAIM_ASSIGN_OR_RETURN(Cache::Place place, Cache::UsersPlace());
  Cache cache(std::move(place));
  RECLAIM_ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Create());
  NativeJob job{.program = emitted,
                .jobs = program.module.jobs,
                .recipe = program.recipe,
                .cache = &cache,
                .console = &console,
                .lists_inputs = program.origin.has_value()};
  if (options.optimize == Optimize::kNothing) job.recipe.c_flags.emplace_back("-O0");
  // These cost a tenth of such a build. Frame pointers still give a backtrace, but another runtime
  // may throw.
  if (options.optimize == Optimize::kNothing && !program.runtime)
    job.recipe.c_flags.emplace_back("-fno-asynchronous-unwind-tables");
  if (options.debug) job.recipe.c_flags.emplace_back("-g");
  if (options.parallel && !program.runtime) {
    job.recipe.c_flags.emplace_back("-fopenmp");
    job.recipe.link_flags.emplace_back("-fopenmp");
  }
  if (!files.empty()) {
    job.other_files = {files.begin() + 1, files.end()};
    job.header_name = std::filesystem::path(files[0]).stem().string() + ".h";
  }
  const CCompiler compiler = CCompiler::FromEnvironment(program.recipe.compiler);
  RECLAIM_ASSIGN_OR_RETURN(NativeProgram built, CompileC(compiler, job, folder.path()));
  console.err << built.warnings;
  return Executable{std::move(folder), built.executable, std::move(emitted.sites),
                    program.environment, std::move(built.inputs)};
}

}  // namespace reclaim
