// Runs liveness, nesting and escape on a file of LLVM IR. docs/llvm.md explains it.

#include <iostream>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "llvm-c/Analysis.h"
#include "llvm-c/IRReader.h"
#include "reclaim/analysis/nesting.h"
#include "reclaim/docs/llvm/adapter.h"

namespace reclaim {

namespace {

std::string Text(LLVMValueRef value) {
  const std::unique_ptr<char, void (*)(char*)> text(LLVMPrintValueToString(value),
                                                    LLVMDisposeMessage);
  return std::string(absl::StripAsciiWhitespace(text.get()));
}

std::string Names(const LlvmValues& values, const std::vector<uint32_t>& numbers) {
  return absl::StrJoin(numbers, "", [&](std::string* out, uint32_t number) {
    absl::StrAppend(out, " %", NameOf(values[number]));
  });
}

absl::Status ShowFunction(LLVMValueRef llvm_function) {
  const LlvmFunction function(llvm_function);
  const ControlFlow flow(function);
  const PointFacts facts = function.Facts();
  if (absl::Status status = facts.Validate(flow); !status.ok()) return status;
  const PointLiveness liveness(flow, facts);
  const Nesting nesting(flow, FreeVariables(flow, facts.ByNode(flow)));

  const LlvmValues& values = function.values();
  const auto label = [&](uint32_t node) { return LLVMGetBasicBlockName(function.block(node)); };
  std::cout << "@" << NameOf(llvm_function) << "\n";
  for (uint32_t node : flow.reverse_postorder()) {
    std::cout << "  " << label(node);
    if (node != nesting.root())
      std::cout << ", inside " << label(nesting.Parent(node)) << ", needs"
                << Names(values, liveness.nodes().LiveIn(node));
    std::cout << "\n";
    ProgramPoint point{node, 0};
    for (LLVMValueRef inst : InstructionsOf(function.block(node))) {
      std::vector<uint32_t> dying;
      for (int i = 0; i < LLVMGetNumOperands(inst) && LLVMIsAPHINode(inst) == nullptr; ++i) {
        const uint32_t operand = values.NumberOf(LLVMGetOperand(inst, i));
        if (operand != kNoNode && !liveness.IsLiveAfter(point, operand)) dying.push_back(operand);
      }
      if (!dying.empty())
        std::cout << "    last use of" << Names(values, dying) << ": " << Text(inst) << "\n";
      ++point.position;
    }
    for (uint32_t next : flow.successors()[node]) {
      const std::vector<uint32_t> dying = liveness.DyingOnEdge(node, next);
      if (!dying.empty())
        std::cout << "    dying on the way to " << label(next) << ":" << Names(values, dying)
                  << "\n";
    }
  }
  return absl::OkStatus();
}

absl::Status ShowModule(LLVMModuleRef llvm_module) {
  const LlvmModule module(llvm_module);
  for (LLVMValueRef function : module.functions()) {
    if (absl::Status status = ShowFunction(function); !status.ok()) return status;
  }
  const EscapeSolver solver(module);
  const LlvmValues& values = module.values();
  for (uint32_t value = 0; value < values.size(); ++value) {
    if (!Allocates(values[value])) continue;
    std::cout << "%" << NameOf(values[value]);
    if (solver.Escapes(value)) {
      const EscapeSolver::Path path = solver.Why(value);
      std::cout << " escapes by way of" << Names(values, path.values) << ": "
                << Text(values[path.reason]) << "\n";
    } else {
      std::cout << (solver.IsReturned(value) ? " is returned\n" : " stays in its frame\n");
    }
  }
  return absl::OkStatus();
}

absl::Status ShowFile(const char* path) {
  const std::unique_ptr<LLVMOpaqueContext, void (*)(LLVMContextRef)> context(LLVMContextCreate(),
                                                                             LLVMContextDispose);
  LLVMMemoryBufferRef buffer = nullptr;
  LLVMModuleRef module = nullptr;
  char* message = nullptr;
  const bool fails = LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message) != 0 ||
                     LLVMParseIRInContext2(context.get(), buffer, &module, &message) != 0 ||
                     LLVMVerifyModule(module, LLVMReturnStatusAction, &message) != 0;
  absl::Status status = fails ? absl::InvalidArgumentError(message) : ShowModule(module);
  LLVMDisposeMessage(message);
  LLVMDisposeMemoryBuffer(buffer);
  return status;
}

}  // namespace
}  // namespace reclaim

int main(int argc, char** argv) {
  const absl::Status status = argc == 2 ? reclaim::ShowFile(argv[1])
                                        : absl::InvalidArgumentError("Usage: analyze_llvm FILE.ll");
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
