#ifndef RECLAIM_DRIVER_OPTIONS_H_
#define RECLAIM_DRIVER_OPTIONS_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "re2/re2.h"
#include "reclaim/system/command_line.h"

namespace reclaim {

enum CommandSet : uint8_t {
  kRun = 1,
  kBuild = 2,
  kOpt = 4,
  kAnalyze = 8,
  kCheck = 16,
  kExplain = 32
};

// What the command line says. options.cc has the flag and the help of each member.
struct Options {
  using Text = std::optional<std::string>;
  using List = std::vector<std::string>;

  CommandSet command = kRun;
  // The input and what is linked with it, and what follows `--`.
  List files, arguments;
  List imports;
  Text lean, exe, lean_module;
  int jobs = 1;
  bool help = false;
  // The files, and the flags that bear on what is made of them.
  std::string recipe;

  Text output, header, emit, format;
  List print_ir_after;
  bool timing = false, pass_stats = false, remarks = false;

  bool checked = false, stats = false, strip_frees = false, verify_each = false,
       no_warnings = false, debug = false, native = false, parallel = false,
       optimizes_nothing = false, optimizes_all = false;
  List disabled_passes, no_alloc, no_copy;
  Text runtime;

  bool interpret = false, profile = false, list_passes = false, list_analyses = false, all = false;
  Text passes, analysis, function, top;
};

std::vector<Flag> FlagsOf(CommandSet command);
absl::StatusOr<Options> ParseOptions(CommandSet command, absl::Span<const std::string> words);

// What `--function` says, or a pattern for every name.
absl::StatusOr<std::unique_ptr<RE2>> FunctionFilter(const Options& options);

// `value`, which must be one of `choices`; the first of them if there is none.
absl::StatusOr<std::string> Choice(std::string_view flag, const Options::Text& value,
                                   absl::Span<const std::string_view> choices);

}  // namespace reclaim

#endif  // RECLAIM_DRIVER_OPTIONS_H_
