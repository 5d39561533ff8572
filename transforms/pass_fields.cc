#include "reclaim/transforms/pass_fields.h"

#include <map>
#include <set>

#include "reclaim/analysis/function_analyses.h"
#include "reclaim/analysis/internal/holdings.h"
#include "reclaim/analysis/internal/places.h"
#include "reclaim/base/scoped_table.h"
#include "reclaim/ir/clone.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

// What a function does with a parameter that it only takes apart.
struct Reads {
  bool is_only_read = true;
  CtorId ctor;
  std::set<size_t> fields;
};

class FieldPasser {
 public:
  explicit FieldPasser(Module& module) : module_(module), holders_(module) {}

  int64_t Run(FuncId id, const IdMap<InstId, ValueList>& written) {
    Function& fn = module_[id];
    FunctionAnalyses analyses(fn);
    // For each record, the read of the field that leads to an update on the way here.
    ScopedTable<InstId> opened(analyses.dominance(), fn.num_values());
    std::map<InstId, const Version*> changed;
    for (uint32_t node : analyses.dominance().preorder()) {
      opened.Enter(node);
      for (InstId inst_id : fn[BlockId(node)].insts) {
        const Inst& inst = fn[inst_id];
        for (size_t i = 0; IsCall(inst.op) && i < inst.operands.size(); ++i) {
          const InstId read = opened[inst.operands[i].index];
          if (!read.valid() || fn[read].op != Opcode::kField ||
              holders_.Has(fn.TypeOf(inst.operands[i])))
            continue;
          if (const Version* version = VersionFor(inst.function(), i, fn[read]))
            changed.emplace(inst_id, version);
        }
        for (ValueId part : written[inst_id]) {
          for (ValueId whole;
               (whole = WholeOf(module_, fn, part)).valid() && !opened[whole.index].valid();
               part = whole)
            opened.Set(whole.index, fn[part].inst);
        }
      }
    }
    if (!changed.empty()) Redirect(fn, changed);
    return std::ssize(changed);
  }

 private:
  struct Version {
    FuncId function;
    size_t position;
    Reads reads;
  };

  const Reads& ReadsOf(FuncId callee, size_t position) {
    const Function& fn = module_[callee];
    const auto [entry, is_new] = reads_.try_emplace(callee);
    std::map<ValueId, Reads>& reads = entry->second;
    if (!is_new) return reads[fn.params()[position]];
    fn.ForEachInst([&](const Inst& inst) {
      for (const Edge& edge : inst.edges) {
        for (ValueId arg : edge.args) reads[arg].is_only_read = false;
      }
      for (ValueId operand : inst.operands) {
        if (fn[operand].block != Function::kEntry || inst.op == Opcode::kMatch) continue;
        Reads& of = reads[operand];
        of.is_only_read &=
            inst.op == Opcode::kField && (!of.ctor.valid() || of.ctor == inst.ctor());
        if (!of.is_only_read) continue;
        of.ctor = inst.ctor();
        of.fields.insert(AsField(inst).position);
      }
    });
    return reads[fn.params()[position]];
  }

  const Version* VersionFor(FuncId callee, size_t position, const Inst& updated) {
    const Function& original = module_[callee];
    if (original.is_foreign() || original.no_alloc || original.no_copy) return nullptr;
    const Reads& reads = ReadsOf(callee, position);
    if (!reads.is_only_read || reads.ctor != updated.ctor() ||
        reads.fields.contains(AsField(updated).position))
      return nullptr;
    const auto [entry, is_new] = versions_.try_emplace(callee, Version{{}, position, reads});
    if (is_new) entry->second.function = AddVersion(callee, position, reads);
    return entry->second.position == position ? &entry->second : nullptr;
  }

  // It rebuilds the record, which `simplify` then sees through.
  FuncId AddVersion(FuncId callee, size_t position, const Reads& reads) {
    Function fn = CloneFunction(module_, callee, "_apart");
    SplitEntry(fn, {});
    Builder build(module_, fn);
    const InstId jump = build.Reopen(Function::kEntry)[0];
    const TypeId type = fn.TypeOf(fn.params()[position]);
    fn[Function::kEntry].params.erase(fn.params().begin() + position);
    ValueList fields;
    for (const Field& field : module_[reads.ctor].fields) {
      fields.push_back(reads.fields.contains(fields.size())
                           ? fn.AddParam(Function::kEntry, field.type, field.name)
                           : build.Undef(field.type));
    }
    fn[jump].edges[0].args[position] = build.Construct(reads.ctor, std::move(fields), type);
    build.Keep(jump);
    return module_.AddFunction(std::move(fn));
  }

  void Redirect(Function& fn, const std::map<InstId, const Version*>& changed) {
    Builder build(module_, fn);
    for (BlockId block : fn.blocks()) {
      for (InstId id : build.Reopen(block)) {
        if (const auto found = changed.find(id); found != changed.end()) {
          const auto& [function, position, reads] = *found->second;
          Inst& call = fn[id];
          const ValueId record = call.operands[position];
          call.set_function(function);
          call.operands.erase(call.operands.begin() + position);
          build.location = call.location;
          for (size_t field : reads.fields)
            call.operands.push_back(build.ReadField(record, reads.ctor, field));
        }
        build.Keep(id);
      }
    }
  }

  Module& module_;
  const DestructorHolders holders_;
  std::map<FuncId, std::map<ValueId, Reads>> reads_;
  std::map<FuncId, Version> versions_;
};

}  // namespace

int64_t PassFields(Module& module, const IdMap<FuncId, IdMap<InstId, ValueList>>& written) {
  FieldPasser passer(module);
  int64_t changed = 0;
  for (FuncId id : IdRange<FuncId>(written.size())) {
    if (written[id].size() > 0 && HasAny(module[id], {Opcode::kField}))
      changed += passer.Run(id, written[id]);
  }
  return changed;
}

}  // namespace reclaim
