#include "reclaim/transforms/pass_slots_in.h"

#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/internal/slot_uses.h"
#include "reclaim/analysis/scopes.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

bool RefersToFunction(const Inst& inst) { return IsCall(inst.op) || inst.op == Opcode::kClosure; }

class SlotPasser {
 public:
  explicit SlotPasser(Module& module)
      : module_(module),
        scopes_(module),
        reads_(module.num_functions()),
        read_later_(scopes_.values().size()),
        stays_(scopes_.values().size()) {}

  int64_t Run() && {
    const SlotUses uses(module_);
    const CallGraph calls(module_);
    for (FuncId id : module_.functions()) {
      for (const Scopes::Variable& variable : scopes_.Captures(id)) {
        if (uses.Of(variable.function, variable.value) != SlotUses::Kind::kReadInside) continue;
        reads_[id].push_back(variable);
        if (calls.IsClosureTarget(id)) read_later_[Number(variable)] = true;
      }
      // A partial application can bind only values of type `any`.
      module_[id].ForEachInst([&](const Inst& inst) {
        if (inst.op != Opcode::kClosure || module_[id].TypeOf(inst.result()) != kAnyType) return;
        for (const Scopes::Variable& variable : scopes_.Captures(inst.function()))
          stays_[Number(variable)] = true;
      });
    }
    for (FuncId id : module_.functions()) FindLateStores(id);
    int64_t passed = 0;
    for (FuncId id : module_.functions()) {
      std::erase_if(reads_[id],
                    [&](const Scopes::Variable& variable) { return stays_[Number(variable)]; });
      for (ValueId value : module_[id].values()) {
        passed += uses.Of(id, value) == SlotUses::Kind::kReadInside && !stays_[Number({id, value})]
                      ? 1
                      : 0;
      }
    }
    for (FuncId id : module_.functions()) Rewrite(id);
    return passed;
  }

 private:
  uint32_t Number(const Scopes::Variable& variable) const {
    return scopes_.values()(variable.function, variable.value);
  }

  TypeId ElementOf(const Scopes::Variable& slot) const {
    return module_[module_[slot.function].TypeOf(slot.value)].element;
  }

  // A store that can follow the making of a closure is liveness, with stores as the only uses.
  void FindLateStores(FuncId id) {
    const Function& fn = module_[id];
    ValueFacts facts{fn.num_values()};
    fn.ForEachInst([&](const Inst& inst) {
      if (inst.op == Opcode::kSlot)
        facts.definitions.push_back({inst.block.index, inst.result().index});
      if (inst.op == Opcode::kStore && read_later_[Number({id, inst.operands[0]})])
        facts.uses.push_back({inst.block.index, inst.operands[0].index});
    });
    if (facts.uses.empty()) return;
    FunctionAnalyses analyses(fn);
    const Liveness stores(analyses.flow(), analyses.loops(), facts);
    IdMap<ValueId, BlockId> stored_later_in(fn.num_values());
    for (BlockId block : fn.blocks()) {
      for (size_t i = fn[block].insts.size(); i-- > 0;) {
        const Inst& inst = fn[fn[block].insts[i]];
        if (inst.op == Opcode::kStore) stored_later_in[inst.operands[0]] = block;
        if (!RefersToFunction(inst)) continue;
        for (const Scopes::Variable& slot : reads_[inst.function()]) {
          if (slot.function != id || !read_later_[Number(slot)]) continue;
          if (stored_later_in[slot.value] == block ||
              stores.IsLiveOut(block.index, slot.value.index))
            stays_[Number(slot)] = true;
        }
      }
    }
  }

  void Rewrite(FuncId id) {
    Function& fn = module_[id];
    Builder build(module_, fn);
    absl::flat_hash_map<uint32_t, ValueId> copies;
    Substitution outers;
    for (BlockId block : fn.blocks()) {
      const std::vector<InstId> insts = build.Reopen(block);
      if (block == Function::kEntry) {
        const ValueList others = std::exchange(fn[block].params, {});
        for (const Scopes::Variable& variable : reads_[id]) {
          const NameId name = module_[variable.function][variable.value].name;
          const TypeId type = ElementOf(variable);
          build.Store(copies[Number(variable)] = build.Slot(type, name),
                      fn.AddParam(block, type, name));
        }
        fn[block].params.insert(fn[block].params.end(), others.begin(), others.end());
      }
      for (InstId inst_id : insts) {
        Inst& inst = fn[inst_id];
        build.location = inst.location;
        const auto copy = inst.op == Opcode::kOuter
                              ? copies.find(Number({AsOuter(inst).function, AsOuter(inst).value}))
                              : copies.end();
        if (copy != copies.end()) {
          outers.Set(inst.result(), copy->second);
          continue;
        }
        if (RefersToFunction(inst)) {
          ValueList values;
          for (const Scopes::Variable& slot : reads_[inst.function()]) {
            const ValueId held = slot.function == id ? slot.value : copies[Number(slot)];
            // A function that nothing reaches captures nothing.
            values.push_back(held.valid() ? build.Load(held) : build.Undef(ElementOf(slot)));
          }
          inst.operands.insert(inst.operands.begin(), values.begin(), values.end());
        }
        build.Keep(inst_id);
      }
    }
    outers.Apply(fn);
  }

  Module& module_;
  const Scopes scopes_;
  IdMap<FuncId, std::vector<Scopes::Variable>> reads_;
  std::vector<bool> read_later_;
  std::vector<bool> stays_;
};

}  // namespace

int64_t PassSlotsIn(Module& module) { return SlotPasser(module).Run(); }

}  // namespace reclaim
