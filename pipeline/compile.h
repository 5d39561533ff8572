#ifndef RECLAIM_PIPELINE_COMPILE_H_
#define RECLAIM_PIPELINE_COMPILE_H_

#include "reclaim/transforms/pass_manager.h"

namespace reclaim {

// The defaults are those of `reclaim build`.
struct CompileOptions {
  // Drops the input's own frees first.
  bool strip_frees = false;
  // Makes bad memory accesses trap.
  bool checked = false;
  // Optional passes to leave out, by name.
  std::vector<std::string> disabled_passes;
  // Functions that must be proved to allocate nothing, or to copy nothing.
  std::vector<std::string> no_alloc, no_copy;
  // Remarks, and calls before and after each pass.
  PassOptions passes = {.verify_each = false};
  // Hears of each step after the passes as it starts: "the ownership check", "the guarantees".
  std::function<void(std::string_view step)> before_check;
  // Unless it is null, receives the writes of an explicit module that may leak a cycle.
  std::vector<Diagnostic>* warnings = nullptr;
  // It also receives the copies that a loop is certain to make.
  bool warn_of_copies = true;
  // For `EmitCOptions::parallel`. The remarks then say which loops threads can share.
  bool parallel = false;
  // Otherwise only the passes that are needed run, as with `-O0`.
  bool optimizes = true;
};

// Takes a module from any stage to the explicit one, exactly as `reclaim build` does, has the
// ownership checker judge the result, and proves its guarantees. `EmitC` or `Interpret` follows.
//
// Needs: a verified module.
// Gives: an Internal error for a fault of Reclaim's. After any error the module is of no use.
// Costs: near linear.
absl::Status Compile(Module& module, const CompileOptions& options = {});

}  // namespace reclaim

#endif  // RECLAIM_PIPELINE_COMPILE_H_
