#include "reclaim/driver/c_compiler.h"

#include "absl/strings/str_cat.h"
#include "reclaim/base/status.h"
#include "reclaim/driver/system.h"

namespace reclaim {
CCompiler CCompiler::FromEnvironment() {
  CCompiler compiler{SplitWords(EnvironmentVariable("CC")),
                     SplitWords(EnvironmentVariable("CFLAGS")),
                     SplitWords(EnvironmentVariable("LDFLAGS"))};
  if (compiler.command.empty()) compiler.command = {"cc"};
  return compiler;
}

absl::StatusOr<NativeProgram> CompileC(const CCompiler& compiler, const NativeJob& job,
                                       const std::filesystem::path& folder) {
  const std::filesystem::path source = folder / "program.c", executable = folder / "program",
                              log = folder / "compiler.log";
  RECLAIM_RETURN_IF_ERROR(WriteFile(source, job.program.source));
  RECLAIM_RETURN_IF_ERROR(WriteFile(folder / job.header_name, job.program.header));
  Process process{compiler.command, {"TMPDIR=" + folder.string()}, {}, log, log};
  std::vector<std::string>& words = process.words;
  words.insert(words.end(), {"-O2", "-iquote", folder});
  words.insert(words.end(), compiler.flags.begin(), compiler.flags.end());
  words.insert(words.end(), {"-o", executable, source});
  // A name that starts with `-` or `@` would be taken for options.
  for (const std::string& file : job.other_files)
    words.push_back(std::filesystem::path(".") / file);
  words.insert(words.end(), compiler.link_flags.begin(), compiler.link_flags.end());
  words.insert(words.end(), {"-lm", "-pthread"});
  const absl::StatusOr<ProcessResult> result = RunProcess(process);
  if (!result.ok())
    return absl::FailedPreconditionError(
        absl::StrCat(result.status().message(),
                     "\nInstall a C compiler, name one in CC, or use `run --interpret`."));
  RECLAIM_ASSIGN_OR_RETURN(std::string said, ReadFile(log));
  if (result->status == 0) return NativeProgram{executable, std::move(said)};
  return absl::FailedPreconditionError(absl::StrCat(said, "error: the C compiler `", words[0],
                                                    "` failed with status ", result->status));
}

}  // namespace reclaim
