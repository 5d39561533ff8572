#include "reclaim/tools/lean_fuzz/layout.h"

#include <string_view>

#include "absl/strings/str_cat.h"

namespace reclaim {

std::string_view LeanFuzzSupportSource();

namespace lean_fuzz {
namespace {

using absl::StrCat;

// These save time, and leave the compiled code as it is.
constexpr std::string_view kOptions =
    "set_option Elab.async false\nset_option linter.all false\n"
    "set_option linter.unusedVariables false\nset_option genSizeOf false\n"
    "set_option genInjectivity false\nset_option autoImplicit false\n";
constexpr std::string_view kMain = "def main : List String → IO UInt32 := dispatch programs\n";

std::string Parts(absl::Span<const Program> programs, std::string Program::* part) {
  std::string text;
  for (const Program& program : programs) {
    absl::StrAppend(&text, "\nnamespace Seed", program.seed, "\n", program.*part, "end Seed",
                    program.seed, "\n");
  }
  return text;
}

std::string Table(absl::Span<const Program> programs) {
  std::string text = "\ndef programs : List (String × (UInt64 → IO UInt32)) := [\n";
  for (const Program& program : programs)
    absl::StrAppend(&text, "  (\"", program.seed, "\", Seed", program.seed, ".entry),\n");
  return text + "]\n";
}

// A file of the module system, which exports all that a plain file would.
std::string Exposed(std::string_view import, std::string_view text) {
  return StrCat("module\n", import.empty() ? "" : StrCat("public import ", import, "\n"), kOptions,
                "@[expose] public section\n", text);
}

}  // namespace

std::vector<LeanModule> LayOutModules(absl::Span<const Program> programs) {
  return {{"Base", Exposed("", StrCat(LeanFuzzSupportSource(), Parts(programs, &Program::base)))},
          {"Left", Exposed("Base", Parts(programs, &Program::left))},
          {"Right", StrCat("import Base\n", kOptions, Parts(programs, &Program::right))},
          // Not in the order of their names, which initialisers must not follow.
          {"Top", StrCat("import Right\nimport Left\n", kOptions, Parts(programs, &Program::top),
                         Table(programs))},
          {"Main", StrCat("import Top\n", kMain)}};
}

std::string LayOutFile(const Program& program) {
  std::string text = StrCat(kOptions, LeanFuzzSupportSource());
  for (const auto part : {&Program::base, &Program::right, &Program::left, &Program::top})
    text += Parts({program}, part);
  return StrCat(text, Table({program}), kMain);
}

}  // namespace lean_fuzz
}  // namespace reclaim
