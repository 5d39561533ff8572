// Tries the ownership checker on mutants of one compiled program. See docs/testing.md.
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/system/command_line.h"
#include "reclaim/system/files.h"
#include "reclaim/tools/fuzz/mutants.h"

namespace reclaim {
namespace {

absl::StatusOr<MutantCounts> Run(const std::vector<std::string>& words) {
  constexpr Flag kFlags[] = {{"--mutants", "N", "how many to try (100)"}};
  RECLAIM_ASSIGN_OR_RETURN(const CommandLine line, CommandLine::Parse(words, kFlags));
  int count = 0;
  if (line.files.size() != 1 || !absl::SimpleAtoi(line.Value("--mutants", "100"), &count))
    return absl::InvalidArgumentError("Usage: mutate [--mutants=N] FILE [-- ARGS]");
  RECLAIM_ASSIGN_OR_RETURN(const std::string text, ReadFile(line.files[0]));
  RECLAIM_ASSIGN_OR_RETURN(const Module module, Parse(text, line.files[0]));
  if (module.stage != Stage::kExplicit)
    return UsageError("this needs the output of `reclaim build --emit=ir`");
  std::mt19937_64 random(text.size());
  MutantCounts counts;
  RECLAIM_RETURN_IF_ERROR(TryMutants(module, count, random, counts, line.arguments));
  return counts;
}

}  // namespace

}  // namespace reclaim

int main(int argc, char** argv) {
  const absl::StatusOr<reclaim::MutantCounts> counts = reclaim::Run({argv + 1, argv + argc});
  if (!counts.ok()) {
    std::cerr << counts.status().message() << "\n";
    return 1;
  }
  std::cout << counts->ToString();
  return 0;
}
