#ifndef RECLAIM_DOCS_LLVM_ADAPTER_H_
#define RECLAIM_DOCS_LLVM_ADAPTER_H_

#include <string_view>

#include "llvm-c/Core.h"
#include "reclaim/analysis/escape_solver.h"
#include "reclaim/analysis/point_liveness.h"

namespace reclaim {

// The arguments and instructions of some LLVM functions, numbered from 0.
class LlvmValues {
 public:
  void Add(LLVMValueRef function);

  size_t size() const { return values_.size(); }
  LLVMValueRef operator[](uint32_t number) const { return values_[number]; }
  // kNoNode for a constant, a global or a label.
  uint32_t NumberOf(LLVMValueRef value) const;

 private:
  std::vector<LLVMValueRef> values_;
  absl::flat_hash_map<LLVMValueRef, uint32_t> numbers_;
};

// One function, as control flow and liveness see it.
class LlvmFunction {
 public:
  explicit LlvmFunction(LLVMValueRef function);

  size_t NumNodes() const { return blocks_.size(); }
  static uint32_t Entry() { return 0; }
  std::vector<uint32_t> Successors(uint32_t node) const;
  PointFacts Facts() const;

  const LlvmValues& values() const { return values_; }
  LLVMBasicBlockRef block(uint32_t node) const { return blocks_[node]; }

 private:
  LLVMValueRef function_;
  LlvmValues values_;
  std::vector<LLVMBasicBlockRef> blocks_;
  absl::flat_hash_map<LLVMBasicBlockRef, uint32_t> nodes_;
};

// A whole module, as the escape solver sees it. A reason is the number of an instruction.
class LlvmModule {
 public:
  explicit LlvmModule(LLVMModuleRef module);

  size_t NumValues() const { return values_.size(); }
  size_t NumFunctions() const { return functions_.size(); }
  void Describe(EscapeFacts& facts) const;

  const LlvmValues& values() const { return values_; }
  // Those that have a body.
  const std::vector<LLVMValueRef>& functions() const { return functions_; }

 private:
  void Describe(uint32_t function, LLVMValueRef inst, EscapeFacts& facts) const;
  uint32_t Pointer(LLVMValueRef value) const;

  LlvmValues values_;
  std::vector<LLVMValueRef> functions_;
  absl::flat_hash_map<LLVMValueRef, uint32_t> function_numbers_;
};

std::vector<LLVMValueRef> InstructionsOf(LLVMBasicBlockRef block);
std::string_view NameOf(LLVMValueRef value);
// An `alloca`, or a call of `malloc`.
bool Allocates(LLVMValueRef value);

}  // namespace reclaim

#endif  // RECLAIM_DOCS_LLVM_ADAPTER_H_
