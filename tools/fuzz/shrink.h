#ifndef RECLAIM_TOOLS_FUZZ_SHRINK_H_
#define RECLAIM_TOOLS_FUZZ_SHRINK_H_

#include "absl/functional/function_ref.h"
#include "reclaim/ir/module.h"

namespace reclaim {

// Cuts a module down, step by step, for as long as it verifies and `still_fails` holds.
Module Shrink(Module module, absl::FunctionRef<bool(const Module&)> still_fails);

}  // namespace reclaim

#endif  // RECLAIM_TOOLS_FUZZ_SHRINK_H_
