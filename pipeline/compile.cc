#include "reclaim/pipeline/compile.h"

#include <set>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/guarantees.h"
#include "reclaim/analysis/heap_cycles.h"
#include "reclaim/analysis/internal/certain_copies.h"
#include "reclaim/analysis/ownership_check.h"
#include "reclaim/base/status.h"
#include "reclaim/base/text.h"
#include "reclaim/pipeline/pipeline.h"

namespace reclaim {
namespace {

// Lean derives functions from a declaration, and calls those in its place.
bool StandsFor(std::string_view function, std::string_view declaration) {
  if (function.starts_with("_private."))
    function.remove_prefix(std::min(function.size(), function.find(".0.") + 3));
  return function == declaration || function == absl::StrCat(declaration, "._redArg") ||
         function.starts_with(absl::StrCat(declaration, "._at_."));
}

absl::Status Promise(Module& module, const std::vector<std::string>& names,
                     bool Function::* promise, std::string_view flag) {
  for (const std::string& name : names) {
    bool found = false;
    for (FuncId id : module.functions()) {
      if (!module[id].is_foreign() && StandsFor(module[module[id].name], name))
        module[id].*promise = found = true;
    }
    if (found) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("error: ", flag, " names ", Quote(name, '`'),
                     ", but the program has no such function; a Lean declaration "
                     "must be used, and `@[noinline]` if it is small"));
  }
  return absl::OkStatus();
}

// Checks put values into cells and keep blocks off the stack, so guarantees speak of the program
// without them, optimised.
absl::Status ProveOnACopy(const Module& input, PipelineOptions options) {
  bool promises = false;
  for (FuncId id : input.functions())
    promises |= !input[id].is_foreign() && (input[id].no_alloc || input[id].no_copy);
  if (!promises) return absl::OkStatus();
  options.checked = false;
  options.optimizes = true;
  RECLAIM_ASSIGN_OR_RETURN(const Pipeline pipeline, DefaultPipeline(input.stage, options));
  Module module = input;
  RECLAIM_RETURN_IF_ERROR(RunPipeline(module, pipeline, {.verify_each = false}).status());
  return ProveGuarantees(module);
}

void AddOnce(std::vector<Diagnostic> found, std::vector<Diagnostic>& warnings) {
  // Inlining copies instructions.
  std::set<Location> warned;
  for (Diagnostic& warning : found) {
    if (warned.insert(warning.location).second) warnings.push_back(std::move(warning));
  }
}

}  // namespace

absl::Status Compile(Module& module, const CompileOptions& options) {
  RECLAIM_RETURN_IF_ERROR(Promise(module, options.no_alloc, &Function::no_alloc, "--no-alloc"));
  RECLAIM_RETURN_IF_ERROR(Promise(module, options.no_copy, &Function::no_copy, "--no-copy"));
  const bool manages_itself = module.stage == Stage::kExplicit;
  if (module.stage == Stage::kBuffered) RECLAIM_RETURN_IF_ERROR(CheckOwnership(module));
  const PipelineOptions choices{options.strip_frees, options.checked, options.disabled_passes,
                                options.parallel, options.optimizes};
  const bool is_as_promised = options.optimizes && !options.checked;
  RECLAIM_ASSIGN_OR_RETURN(const Pipeline pipeline, DefaultPipeline(module.stage, choices));
  if (!is_as_promised) RECLAIM_RETURN_IF_ERROR(ProveOnACopy(module, choices));
  RECLAIM_RETURN_IF_ERROR(RunPipeline(module, pipeline, options.passes).status());

  if (options.before_check) options.before_check("the ownership check");
  if (const absl::Status status = CheckOwnership(module); !status.ok()) {
    return manages_itself
               ? status
               : absl::InternalError(absl::StrCat(
                     "the ownership check rejects what the passes made:\n", status.message()));
  }
  if (options.before_check) options.before_check("the guarantees");
  if (is_as_promised) RECLAIM_RETURN_IF_ERROR(ProveGuarantees(module));
  if (options.warnings == nullptr) return absl::OkStatus();
  if (manages_itself) AddOnce(FindUnwatchedCycles(module), *options.warnings);
  if (options.warn_of_copies && options.optimizes)
    AddOnce(FindCertainCopies(module), *options.warnings);
  return absl::OkStatus();
}

}  // namespace reclaim
