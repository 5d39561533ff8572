#include "reclaim/docs/llvm/adapter.h"

namespace reclaim {
namespace {

std::vector<LLVMBasicBlockRef> BlocksOf(LLVMValueRef function) {
  std::vector<LLVMBasicBlockRef> blocks(LLVMCountBasicBlocks(function));
  LLVMGetBasicBlocks(function, blocks.data());
  return blocks;
}

}  // namespace

std::vector<LLVMValueRef> InstructionsOf(LLVMBasicBlockRef block) {
  std::vector<LLVMValueRef> insts;
  for (LLVMValueRef inst = LLVMGetFirstInstruction(block); inst != nullptr;
       inst = LLVMGetNextInstruction(inst))
    insts.push_back(inst);
  return insts;
}

std::string_view NameOf(LLVMValueRef value) {
  size_t size = 0;
  const char* name = LLVMGetValueName2(value, &size);
  return {name, size};
}

bool Allocates(LLVMValueRef value) {
  return LLVMIsAAllocaInst(value) != nullptr ||
         (LLVMIsACallInst(value) != nullptr && NameOf(LLVMGetCalledValue(value)) == "malloc");
}

void LlvmValues::Add(LLVMValueRef function) {
  const auto add = [&](LLVMValueRef value) {
    numbers_[value] = values_.size();
    values_.push_back(value);
  };
  for (unsigned i = 0; i < LLVMCountParams(function); ++i) add(LLVMGetParam(function, i));
  for (LLVMBasicBlockRef block : BlocksOf(function))
    std::ranges::for_each(InstructionsOf(block), add);
}

uint32_t LlvmValues::NumberOf(LLVMValueRef value) const {
  const auto found = numbers_.find(value);
  return found == numbers_.end() ? kNoNode : found->second;
}

LlvmFunction::LlvmFunction(LLVMValueRef function)
    : function_(function), blocks_(BlocksOf(function)) {
  values_.Add(function);
  for (uint32_t node = 0; node < blocks_.size(); ++node) nodes_[blocks_[node]] = node;
}

std::vector<uint32_t> LlvmFunction::Successors(uint32_t node) const {
  LLVMValueRef terminator = LLVMGetBasicBlockTerminator(blocks_[node]);
  std::vector<uint32_t> successors(LLVMGetNumSuccessors(terminator));
  for (unsigned i = 0; i < successors.size(); ++i)
    successors[i] = nodes_.at(LLVMGetSuccessor(terminator, i));
  return successors;
}

PointFacts LlvmFunction::Facts() const {
  PointFacts facts(values_.size());
  for (unsigned i = 0; i < LLVMCountParams(function_); ++i)
    facts.DefinePhi(Entry(), values_.NumberOf(LLVMGetParam(function_, i)));
  for (uint32_t node = 0; node < blocks_.size(); ++node) {
    ProgramPoint point{node, 0};
    for (LLVMValueRef inst : InstructionsOf(blocks_[node])) {
      const bool is_phi = LLVMIsAPHINode(inst) != nullptr;
      is_phi ? facts.DefinePhi(node, values_.NumberOf(inst))
             : facts.Define(point, values_.NumberOf(inst));
      for (int i = 0; i < LLVMGetNumOperands(inst); ++i) {
        const uint32_t operand = values_.NumberOf(LLVMGetOperand(inst, i));
        if (operand == kNoNode) continue;
        is_phi ? facts.UseOnEdge(nodes_.at(LLVMGetIncomingBlock(inst, i)), node, operand)
               : facts.Use(point, operand);
      }
      ++point.position;
    }
  }
  return facts;
}

LlvmModule::LlvmModule(LLVMModuleRef module) {
  for (LLVMValueRef function = LLVMGetFirstFunction(module); function != nullptr;
       function = LLVMGetNextFunction(function)) {
    if (LLVMIsDeclaration(function) != 0) continue;
    function_numbers_[function] = functions_.size();
    functions_.push_back(function);
    values_.Add(function);
  }
}

uint32_t LlvmModule::Pointer(LLVMValueRef value) const {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind ? values_.NumberOf(value)
                                                                   : kNoNode;
}

void LlvmModule::Describe(EscapeFacts& facts) const {
  for (uint32_t function = 0; function < functions_.size(); ++function) {
    for (unsigned i = 0; i < LLVMCountParams(functions_[function]); ++i)
      facts.Parameter(function, i, Pointer(LLVMGetParam(functions_[function], i)));
    for (LLVMBasicBlockRef block : BlocksOf(functions_[function])) {
      for (LLVMValueRef inst : InstructionsOf(block)) Describe(function, inst, facts);
    }
  }
}

// Any `getelementptr` may lead to any field, so all have the number 0. kNoNode stands for a global
// too: what is stored there escapes, and what comes from there is not known.
void LlvmModule::Describe(uint32_t function, LLVMValueRef inst, EscapeFacts& facts) const {
  std::vector<uint32_t> operands(LLVMGetNumOperands(inst));
  for (unsigned i = 0; i < operands.size(); ++i) operands[i] = Pointer(LLVMGetOperand(inst, i));
  const uint32_t result = Pointer(inst), reason = values_.NumberOf(inst);
  const LLVMOpcode op = LLVMGetInstructionOpcode(inst);
  if (Allocates(inst) || op == LLVMICmp) return;
  if (op == LLVMLoad) return facts.Load(operands[0], 0, result);
  if (op == LLVMStore) return facts.Store(operands[0], operands[1], 0, reason);
  if (op == LLVMRet) return operands.empty() ? void() : facts.Return(function, 0, operands[0]);
  if (op == LLVMCall && function_numbers_.contains(LLVMGetCalledValue(inst)) &&
      LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(inst)) == 0)
    return facts.Call(function_numbers_.at(LLVMGetCalledValue(inst)), operands, {result});
  const bool passes_on =
      result != kNoNode && (op == LLVMGetElementPtr || op == LLVMPHI || op == LLVMSelect);
  for (unsigned i = 0; i < operands.size(); ++i) {
    if (LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(inst, i))) != LLVMPointerTypeKind) continue;
    passes_on ? facts.Flow(operands[i], result) : facts.Escape(operands[i], reason);
  }
  if (!passes_on) facts.Unknown(result);
}

}  // namespace reclaim
