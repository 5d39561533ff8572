#include "reclaim/driver/lean_toolchain.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "reclaim/base/status.h"
#include "reclaim/driver/files.h"
#include "reclaim/driver/process.h"

namespace reclaim {

absl::StatusOr<LeanToolchain> LeanToolchain::Find(const std::string& command) {
  const auto refuse = [](std::string_view why) {
    return absl::FailedPreconditionError(absl::StrCat(
        "error: Lean input needs Lean ", kVersion, ", ", why,
        ".\nInstall it with `micromamba create -n lean -c conda-forge lean4=", kVersion,
        "`, and put its `lean` on PATH, or name it with --lean."));
  };
  const absl::StatusOr<Captured> version = Capture({{command, "--version"}});
  if (!version.ok() || version->status != 0)
    return refuse(absl::StrCat("and `", command, "` cannot be run"));
  if (!absl::StrContains(version->output, absl::StrCat("version ", kVersion, ","))) {
    return refuse(
        absl::StrCat("but `", command, "` is ", absl::StripAsciiWhitespace(version->output)));
  }
  RECLAIM_ASSIGN_OR_RETURN(const Captured prefix, Capture({{command, "--print-prefix"}}));
  LeanToolchain toolchain;
  toolchain.prefix_ = absl::StripAsciiWhitespace(prefix.output);
  return toolchain;
}

Process LeanToolchain::Tool(std::string_view name, std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), prefix_ / "bin" / name);
  return {std::move(arguments),
          {absl::StrCat("PATH=", (prefix_ / "bin").string(), ":", EnvironmentVariable("PATH")),
           "LEAN_SYSROOT=" + prefix_.string()}};
}

}  // namespace reclaim
