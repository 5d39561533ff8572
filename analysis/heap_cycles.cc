#include "reclaim/analysis/heap_cycles.h"

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/components.h"
#include "reclaim/analysis/internal/holdings.h"

namespace reclaim {
std::vector<Diagnostic> FindHeapCycles(const Module& module) {
  bool memory_holds_references = false;
  for (TypeId type : module.types())
    memory_holds_references |=
        module.Is(type, TypeKind::kPointer) && module.IsReference(module[type].element);
  if (!memory_holds_references) return {};
  const Components components(Holdings(module));
  std::vector<Diagnostic> warnings;
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    fn.ForEachInst([&](const Inst& inst) {
      if (inst.op != Opcode::kStore) return;
      const TypeId memory = fn.TypeOf(inst.operands[0]), value = fn.TypeOf(inst.operands[1]);
      const InstId maker = fn[inst.operands[1]].inst;
      const bool holds_nothing =
          maker.valid() && fn[maker].operands.empty() &&
          (fn[maker].op == Opcode::kConstruct || fn[maker].op == Opcode::kClosure);
      if (holds_nothing || components.Of(memory.index) != components.Of(value.index)) return;
      warnings.push_back(
          {.location = inst.location,
           .message = absl::StrCat(
               "this store may close a cycle, which would never be freed: a value of type ",
               module.TypeName(value), " can lead back to a ", module.TypeName(memory)),
           .severity = Diagnostic::Severity::kWarning});
    });
  }
  return warnings;
}

}  // namespace reclaim
