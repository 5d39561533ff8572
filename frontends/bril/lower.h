#ifndef RECLAIM_FRONTENDS_BRIL_LOWER_H_
#define RECLAIM_FRONTENDS_BRIL_LOWER_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "reclaim/frontends/bril/program.h"
#include "reclaim/ir/module.h"
namespace reclaim::bril {

// Adds a function with the signature of `source` and no body yet.
absl::StatusOr<FuncId> Declare(Module& module, const Function& source);

// Checks the body of `source`, and gives it to function `id`. `resolve` finds a callee by its name.
absl::Status Lower(
    Module& module, const Function& source, FuncId id,
    absl::FunctionRef<absl::StatusOr<FuncId>(const std::string& name, Location use)> resolve);

}  // namespace reclaim::bril

#endif  // RECLAIM_FRONTENDS_BRIL_LOWER_H_
