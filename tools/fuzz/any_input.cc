#include "reclaim/tools/fuzz/any_input.h"

#include "absl/strings/str_cat.h"
#include "reclaim/backends/c/emit_c.h"
#include "reclaim/base/status.h"
#include "reclaim/frontends/bril/bril.h"
#include "reclaim/frontends/lean/export_format.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/ir/text/printer.h"
#include "reclaim/pipeline/compile.h"

namespace reclaim {
namespace {

absl::Status ReadBack(const Module& module) {
  const std::string printed = Print(module);
  const absl::StatusOr<Module> again = Parse(printed);
  if (again.ok() && Print(*again) == printed) return absl::OkStatus();
  return absl::InternalError(
      absl::StrCat("this does not read back: ", again.status().message(), "\n", printed));
}

absl::Status Build(std::string_view extension, std::string_view text) {
  const std::string path = absl::StrCat("input.", extension);
  RECLAIM_ASSIGN_OR_RETURN(Module module,
                           extension == "rir" ? Parse(text, path) : ParseBril(text, path));
  RECLAIM_RETURN_IF_ERROR(ReadBack(module));
  std::vector<Diagnostic> warnings;
  RECLAIM_RETURN_IF_ERROR(Compile(module, {.warnings = &warnings}));
  RECLAIM_RETURN_IF_ERROR(ReadBack(module));
  return EmitC(module).status();
}

}  // namespace

absl::Status TryAnyInput(std::string_view extension, std::string_view text) {
  if (extension == "export") {
    lean::ReadExport(text).IgnoreError();
    return absl::OkStatus();
  }
  const absl::Status status = Build(extension, text);
  return absl::IsInternal(status) ? status : absl::OkStatus();
}

}  // namespace reclaim
