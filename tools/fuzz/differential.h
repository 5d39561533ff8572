#ifndef RECLAIM_TOOLS_FUZZ_DIFFERENTIAL_H_
#define RECLAIM_TOOLS_FUZZ_DIFFERENTIAL_H_

#include <cstdint>
#include <optional>
#include <set>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "reclaim/ir/module.h"
#include "reclaim/toolchains/c/c_compiler.h"
#include "reclaim/transforms/pass_manager.h"

namespace reclaim {

struct Comparison {
  // False if the program itself faults or runs too long, so that nothing could be compared.
  bool conclusive = false;
  bool trapped = false;
  bool ran_destructors = false;
  std::set<std::string_view> fired;
  Module result;
};

// Interprets `module`, and again after each of `passes` that changes it; with a compiler, it also
// runs the native program. It is an error, which names the step, if output, trap or exit status
// differ, if the verifier or the ownership checker objects, if anything leaks, or if printing and
// parsing changes a module. Destructors must run when they do without the optional passes.
absl::StatusOr<Comparison> CompareAcrossPasses(Module module, const Pipeline& pipeline,
                                               const CCompiler* compiler = nullptr);

// The default pipeline; for some seeds with checks, or with some passes left out.
Pipeline PipelineForSeed(uint64_t seed);

// The compiler of the environment, with AddressSanitizer and UndefinedBehaviorSanitizer.
CCompiler SanitizingCompiler();

}  // namespace reclaim

#endif  // RECLAIM_TOOLS_FUZZ_DIFFERENTIAL_H_
