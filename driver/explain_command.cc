#include "absl/strings/numbers.h"
#include "reclaim/base/status.h"
#include "reclaim/driver/commands.h"
#include "reclaim/driver/compile.h"
#include "reclaim/explain/formats.h"
#include "reclaim/explain/page.h"
#include "reclaim/explain/profile.h"
#include "reclaim/system/files.h"
#include "reclaim/system/process.h"
#include "reclaim/toolchains/c/native.h"

namespace reclaim {
namespace {

// What the program prints goes to standard error, and leaves standard output to the explanation.
absl::Status RunProfiled(const Program& program, const Module& input, const Options& options,
                         const Console& console, Explanation& explanation) {
  RECLAIM_ASSIGN_OR_RETURN(const Executable executable,
                           BuildExecutable(program, {.profile = true}, options.files, console));
  const std::filesystem::path file = executable.folder.path() / "profile";
  Process process{
      .words = {executable.path}, .environment = program.environment, .output_to_errors = true};
  process.environment.push_back("RECLAIM_PROFILE=" + file.string());
  process.words.insert(process.words.end(), options.arguments.begin(), options.arguments.end());
  RECLAIM_ASSIGN_OR_RETURN(const ProcessResult result, RunProcess(process));
  RECLAIM_RETURN_IF_ERROR(
      AddProfile(ReadFile(file).value_or(""), executable.sites, input, explanation));
  explanation.profile->exit_status = result.status;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<int> ExplainCommand(const Options& options, const Console& console) {
  RECLAIM_ASSIGN_OR_RETURN(const std::string format,
                           Choice("--format", options.format, {"text", "json", "html"}));
  RECLAIM_RETURN_IF_ERROR(CheckOtherFiles(options, options.profile));
  if (!options.arguments.empty() && !options.profile)
    return UsageError("only --profile runs the program, and so takes arguments");
  RECLAIM_ASSIGN_OR_RETURN(const std::unique_ptr<RE2> filter, FunctionFilter(options));
  // Tools and the page can choose for themselves.
  const bool is_brief = format == "text" && !options.all;
  size_t top = is_brief ? 40 : SIZE_MAX;
  if (options.top && (!absl::SimpleAtoi(*options.top, &top) || top == 0))
    return UsageError("`--top` needs a number above 0");
  RECLAIM_ASSIGN_OR_RETURN(Program program, LoadInput(options, console, options.profile));
  const Module input = program.module;
  Remarks remarks;
  Page page;
  PassOptions passes{.remarks = &remarks};
  if (format == "html") {
    page.Record("the input", input);
    passes.after_each = [&](const Module& module, const PassRecord& record) {
      page.Record(record.name, module);
      return absl::OkStatus();
    };
  }
  RECLAIM_RETURN_IF_ERROR(CompileAsAsked(program.module, options, console, std::move(passes)));
  Explanation explanation = Explain(input, remarks, program.module);
  if (options.profile)
    RECLAIM_RETURN_IF_ERROR(RunProfiled(program, input, options, console, explanation));
  const Sources& sources = program.module.sources;
  // A profile charges the user with what the library does, and `--lean-module` may have no other
  // code.
  const bool hides_library =
      is_brief && !options.profile && !options.function && !options.lean_module;
  Select(explanation, top, [&](const Site& site) {
    return RE2::FullMatch(site.declaration, *filter) &&
           (!hides_library || sources.IsUsers(site.location));
  });
  RECLAIM_RETURN_IF_ERROR(WriteOutput(
      options, console,
      format == "text" ? ExplanationText(explanation, sources)
      : format == "json"
          ? ExplanationJson(explanation, sources)
          : page.Render(explanation, program.module,
                        options.files.empty() ? *options.lean_module : options.files[0]),
      options.output));
  return 0;
}

}  // namespace reclaim
