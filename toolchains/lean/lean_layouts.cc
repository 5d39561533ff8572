#include "reclaim/toolchains/lean/lean_layouts.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "reclaim/backends/runtime/sources.h"
#include "reclaim/base/status.h"
#include "reclaim/system/cache.h"

namespace reclaim {
namespace {

// Gives the name of the allocator.
absl::StatusOr<std::string> Probe(const LeanToolchain& lean) {
  RECLAIM_ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Create());
  const std::filesystem::path source = scratch.path() / "layouts.c",
                              program = scratch.path() / "layouts";
  RECLAIM_RETURN_IF_ERROR(WriteFile(source, RuntimeLeanLayoutsSource()));
  RECLAIM_ASSIGN_OR_RETURN(const Captured built,
                           Capture(lean.Tool("leanc", {"-DNDEBUG", source, "-o", program})));
  if (built.status != 0)
    return lean.Refusal("`leanc` cannot build a test of its lean.h", built.output + built.errors);
  RECLAIM_ASSIGN_OR_RETURN(const Captured said, Capture({{program}}));
  const std::vector<std::string> lines = absl::StrSplit(said.output, '\n', absl::SkipEmpty());
  std::string broken;
  for (size_t i = 1; i < lines.size(); ++i) absl::StrAppend(&broken, "  ", lines[i], "\n");
  if (!broken.empty())
    return lean.Refusal("Reclaim relies on these facts, which do not hold in its lean.h", broken);
  if (said.status != 0 || lines.empty())
    return lean.Refusal("a test of its lean.h crashes", said.errors);
  return lines[0];
}

}  // namespace

absl::StatusOr<LeanAllocator> CheckLayouts(const LeanToolchain& lean, const Console& console) {
  const std::filesystem::path kept =
      lean.cache() / ("layouts-" + Fingerprint(RuntimeLeanLayoutsSource()));
  std::string allocator = ReadFile(kept).value_or("");
  if (allocator != "malloc" && allocator != "mimalloc") {
    const Progress progress(console, "Checking Lean's layouts (once)");
    RECLAIM_ASSIGN_OR_RETURN(allocator, Probe(lean));
    WriteFile(kept, allocator).IgnoreError();
  }
  return allocator == "mimalloc" ? LeanAllocator::kMimalloc : LeanAllocator::kMalloc;
}

}  // namespace reclaim
