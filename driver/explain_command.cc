#include "reclaim/base/status.h"
#include "reclaim/driver/commands.h"
#include "reclaim/driver/compile.h"
#include "reclaim/driver/explain/formats.h"
#include "reclaim/driver/explain/page.h"
#include "reclaim/driver/explain/profile.h"
#include "reclaim/driver/files.h"
#include "reclaim/driver/native.h"
#include "reclaim/driver/process.h"

namespace reclaim {
namespace {

// What the program prints goes to standard error, and leaves standard output to the explanation.
absl::Status RunProfiled(const Program& program, const Module& input, const CommandLine& line,
                         const Console& console, Explanation& explanation) {
  RECLAIM_ASSIGN_OR_RETURN(const Executable executable,
                           BuildExecutable(program, {.profile = true}, line, console));
  const std::filesystem::path file = executable.folder.path() / "profile";
  Process process{
      .words = {executable.path}, .environment = program.environment, .output_to_errors = true};
  process.environment.push_back("RECLAIM_PROFILE=" + file.string());
  process.words.insert(process.words.end(), line.arguments.begin(), line.arguments.end());
  RECLAIM_ASSIGN_OR_RETURN(const ProcessResult result, RunProcess(process));
  RECLAIM_RETURN_IF_ERROR(
      AddProfile(ReadFile(file).value_or(""), executable.sites, input, explanation));
  explanation.profile->exit_status = result.status;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<int> ExplainCommand(const CommandLine& line, const Console& console) {
  RECLAIM_ASSIGN_OR_RETURN(const std::string format,
                           line.Choice("--format", {"text", "json", "html"}));
  RECLAIM_RETURN_IF_ERROR(CheckOtherFiles(line, line.Has("--profile")));
  if (!line.arguments.empty() && !line.Has("--profile"))
    return UsageError("only --profile runs the program, and so takes arguments");
  RECLAIM_ASSIGN_OR_RETURN(Program program, LoadInput(line, console, line.Has("--profile")));
  const Module input = program.module;
  Remarks remarks;
  Page page;
  PassOptions options{.remarks = &remarks};
  if (format == "html") {
    page.Record("the input", input);
    options.after_each = [&](const Module& module, const PassRecord& record) {
      page.Record(record.name, module);
      return absl::OkStatus();
    };
  }
  RECLAIM_RETURN_IF_ERROR(Compile(program.module, line, console, std::move(options)));
  Explanation explanation = Explain(input, remarks, program.module);
  if (line.Has("--profile"))
    RECLAIM_RETURN_IF_ERROR(RunProfiled(program, input, line, console, explanation));
  const Sources& sources = program.module.sources;
  RECLAIM_RETURN_IF_ERROR(WriteOutput(
      line, console,
      format == "text" ? ExplanationText(explanation, sources)
      : format == "json"
          ? ExplanationJson(explanation, sources)
          : page.Render(explanation, program.module,
                        line.files.empty() ? line.Value("--lean-module") : line.files[0])));
  return 0;
}

}  // namespace reclaim
