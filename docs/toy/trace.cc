// The pass of the tutorial. It reads .rir, and prints it with functions that say when they start.
#include <iostream>
#include <iterator>
#include <string>

#include "reclaim/ir/builder.h"
#include "reclaim/ir/text/parser.h"
#include "reclaim/ir/text/printer.h"
#include "reclaim/transforms/pass_manager.h"

namespace {

using namespace reclaim;  // NOLINT(google-build-using-namespace)

absl::StatusOr<Statistics> TraceCalls(Module& module, Remarks* /*remarks*/) {
  int64_t traced = 0;
  for (FuncId id : module.functions()) {
    Function& function = module[id];
    if (function.is_foreign()) continue;
    Builder builder(module, function);
    const std::vector<InstId> old = builder.Reopen(Function::kEntry);
    builder.Emit(Opcode::kPrint, {builder.String(std::string(module[function.name]) + "\n")});
    for (InstId inst : old) builder.Keep(inst);
    ++traced;
  }
  return Statistics{{"functions_traced", traced}};
}

}  // namespace

int main() {
  absl::StatusOr<Module> module = Parse(std::string(std::istreambuf_iterator<char>(std::cin), {}));
  absl::Status status = module.status();
  if (status.ok()) status = RunPasses(*module, {{"trace-calls", "", TraceCalls}}).status();
  if (status.ok()) {
    std::cout << Print(*module);
  } else {
    std::cerr << status.message() << "\n";
  }
  return status.ok() ? 0 : 1;
}
