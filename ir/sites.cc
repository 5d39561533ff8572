#include "reclaim/ir/sites.h"

namespace reclaim {

std::string SiteName(const Module& module, const Inst& inst) {
  using enum Opcode;
  switch (inst.op) {
    case kCall:
    case kTailCall:
      return std::string(module[module[inst.function()].name]);
    case kConstruct:
    case kTake: {
      const Constructor& ctor = module[inst.ctor()];
      return std::string(module[ctor.written_as.valid() ? ctor.written_as : ctor.name]);
    }
    case kAlloc:
      return "block";
    case kBlank:
    case kFit:
      return "array";
    case kUpdate:
    case kPaste:
    case kMakeUnique:
      return "update";
    case kBlit:
      return "copy";
    case kConcat:
    case kSubstring:
    case kToString:
      return "string";
    case kApply:
    case kTailApply:
      return "call of a closure";
    default:
      return std::string(Info(inst.op).name);
  }
}

bool MakesClosure(const Module& module, const Inst& inst) {
  return inst.op == Opcode::kClosure ||
         (inst.op == Opcode::kConstruct &&
          module[module[inst.ctor()].written_as] == Info(Opcode::kClosure).name);
}

bool MakesObject(const Module& module, const Function& function, const Inst& inst) {
  using enum Opcode;
  switch (inst.op) {
    case kConstruct:
      return !inst.operands.empty();
    case kClosure:
      return !inst.operands.empty() || module[inst.function()].parent.valid();
    case kBox: {
      const TypeId content = function.TypeOf(inst.operands[0]);
      if (IsScalar(content))
        return BitWidth(content) == 64 || (content == kF32Type && module.target.fixed_layouts);
      return module.Is(content, TypeKind::kArray) || module.Is(content, TypeKind::kPointer);
    }
    case kAlloc:
    case kBlank:
    case kResize:
    case kConcat:
    case kAppend:
    case kSubstring:
    case kToString:
    case kFormatFixed:
    case kFromBytes:
    case kReadLine:
    case kReadFile:
      return true;
    default:
      return false;
  }
}

ValueId UpdatedOperand(const Module& module, const Inst& inst) {
  if (HasTrait(inst.op, kIsUpdate)) return inst.operands[0];
  for (size_t i = 0; IsCall(inst.op) && i < inst.operands.size(); ++i) {
    const Function& callee = module[inst.function()];
    if (callee[callee.params()[i]].convention.updated) return inst.operands[i];
  }
  return {};
}

}  // namespace reclaim
