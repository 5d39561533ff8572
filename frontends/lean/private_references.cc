#include "reclaim/frontends/lean/private_references.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "reclaim/base/digraph.h"

namespace reclaim::lean {
namespace {

// "get" for a call of `lean_st_ref_get`, and so on; otherwise empty.
std::string_view Accessor(const Module& module, const Inst& inst) {
  if (!IsCall(inst.op) || !module[inst.function()].is_foreign()) return "";
  for (std::string_view kind : {"get", "set", "take", "swap"}) {
    std::string_view name = module[module[inst.function()].c_name];
    if (absl::ConsumePrefix(&name, "lean_st_ref_") && name == kind) return kind;
  }
  return "";
}

// By function: whether it may run on another thread.
std::vector<bool> FindConcurrent(const Module& module) {
  std::vector<Arc> calls;
  std::vector<uint32_t> roots;
  for (GlobalId id : module.globals()) {
    if (module[id].lazy) roots.push_back(module[id].initializer.index);
  }
  for (FuncId id : module.functions()) {
    if (module[id].linkage == Linkage::kExported) roots.push_back(id.index);
    module[id].ForEachInst([&](const Inst& inst) {
      if (IsCall(inst.op)) calls.push_back({id.index, inst.function().index});
      if (inst.op == Opcode::kClosure) roots.push_back(inst.function().index);
    });
  }
  return ReachableFrom(Digraph(module.num_functions(), calls), std::move(roots));
}

// Whether the initializer runs an action that makes a reference, and does nothing with it but
// return it.
bool IsNewReference(const Module& module, const Function& initializer) {
  const Inst& run = initializer[initializer[Function::kEntry].insts[0]];
  if (run.op != Opcode::kCall || module[run.function()].is_foreign()) return false;
  const Function& action = module[run.function()];
  bool is_new = true;
  IdMap<ValueId, int> uses(action.num_values());
  action.ForEachInst(
      [&](const Inst& inst) { ForEachUse(inst, [&](ValueId use) { ++uses[use]; }); });
  action.ForEachInst([&](const Inst& inst) {
    is_new &= !IsTail(inst.op);
    if (inst.op != Opcode::kReturn) return;
    const Inst* ok = action.DefinedBy(inst.operands[0], Opcode::kConstruct);
    const Inst* made = ok != nullptr && ok->operands.size() == 1
                           ? action.DefinedBy(ok->operands[0], Opcode::kCall)
                           : nullptr;
    is_new &= made != nullptr && uses[ok->result()] == 1 && uses[made->result()] == 1 &&
              module[made->function()].is_foreign() &&
              module[module[made->function()].c_name] == "lean_st_mk_ref";
  });
  return is_new;
}

IdMap<GlobalId, bool> FindPrivateGlobals(const Module& module) {
  IdMap<GlobalId, bool> is_private;
  for (GlobalId id : module.globals()) {
    const Function& initializer = module[module[id].initializer];
    is_private.Grow(id) =
        !module[id].lazy && !initializer.is_foreign() && IsNewReference(module, initializer);
  }
  const std::vector<bool> is_concurrent = FindConcurrent(module);
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    fn.ForEachInst([&](const Inst& inst) {
      size_t position = 0;
      ForEachUse(inst, [&](ValueId use) {
        const bool is_accessed = position++ == 0 && !Accessor(module, inst).empty();
        if (const Inst* read = fn.DefinedBy(use, Opcode::kGlobal))
          is_private[read->global()] &= is_accessed && !is_concurrent[id.index];
      });
    });
  }
  return is_private;
}

}  // namespace

void UsePrivateReferences(Symbols& symbols, bool uses_threads) {
  Module& module = symbols.module;
  const IdMap<GlobalId, bool> is_private =
      uses_threads ? FindPrivateGlobals(module) : IdMap<GlobalId, bool>();
  for (FuncId id : module.functions()) {
    Function& fn = module[id];
    fn.ForEachInst([&](Inst& inst) {
      const std::string_view kind = Accessor(module, inst);
      if (kind.empty()) return;
      const Inst* read = fn.DefinedBy(inst.operands[0], Opcode::kGlobal);
      if (uses_threads && (read == nullptr || !is_private[read->global()])) return;
      const std::string name = absl::StrCat("rc_lean_private_", kind);
      inst.set_function(symbols.Variant(name, inst.function(), [&](Function& accessor) {
        accessor.c_name = module.Intern(name);
        if (accessor.vacated_by.valid())
          accessor.vacated_by = module.Intern("rc_lean_private_vacate");
      }));
    });
  }
}

}  // namespace reclaim::lean
