#include "reclaim/transforms/convert_closures.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "reclaim/analysis/nesting.h"
#include "reclaim/analysis/scopes.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/views.h"
#include "reclaim/transforms/internal/fix_lifetimes.h"

namespace reclaim {
namespace {

class Converter {
 public:
  explicit Converter(Module& module)
      : module_(module),
        scopes_(module),
        captures_(module.num_functions()),
        boxed_entries_(module.num_functions()) {}

  ConvertClosuresStats Run() && {
    ConvertClosuresStats stats;
    FindCaptures();
    std::vector<bool> kept;
    for (FuncId id : module_.functions()) {
      kept.push_back(scopes_.IsReferenced(id));
      if (!kept.back() || !module_[id].parent.valid()) continue;
      AddParams(id);
      ++stats.functions_lifted;
      stats.values_captured += std::ssize(captures_[id]);
    }
    for (FuncId id : IdRange<FuncId>(kept.size())) {
      if (kept[id.index]) Rewrite(id);
      module_[id].parent = {};
    }
    kept.resize(module_.num_functions(), true);
    module_.KeepFunctions(kept);
    return stats;
  }

 private:
  // A function that hangs at the root of the nesting tree is closed, wherever it was written. Those
  // of one component refer to each other, and so all capture the same.
  void FindCaptures() {
    const Nesting nesting = scopes_.ComputeNesting();
    for (uint32_t node : nesting.nodes()) {
      if (node == nesting.root() || nesting.Parent(node) == nesting.root() ||
          nesting.Component(node)[0] != node)
        continue;
      std::optional<std::vector<Scopes::Variable>> captures;
      for (uint32_t member : nesting.Component(node)) {
        const auto [id, block] = scopes_.nodes().Locate(member);
        if (block != Function::kEntry) continue;
        if (!captures) captures = scopes_.Captures(id);
        captures_[id] = *captures;
      }
    }
  }

  void AddParams(FuncId id) {
    Function& fn = module_[id];
    ValueList& params = fn[Function::kEntry].params;
    const ValueList others = std::exchange(params, {});
    for (const Scopes::Variable& variable : captures_[id]) {
      const Value& original = module_[variable.function][variable.value];
      fn.AddParam(Function::kEntry, original.type, original.name);
    }
    params.insert(params.end(), others.begin(), others.end());
  }

  // A partial application binds only values of type `any`, so its code must unbox the captures.
  FuncId BoxedEntry(FuncId id) {
    if (boxed_entries_[id].valid()) return boxed_entries_[id];
    const Function& code = module_[id];
    Function entry({.name = module_.Intern(absl::StrCat(module_[code.name], "_boxed")),
                    .location = code.location,
                    .results = code.results});
    Builder build(module_, entry);
    ValueList args;
    for (ValueId param : code.params()) {
      args.push_back(entry.AddParam(Function::kEntry, kAnyType, code[param].name));
      if (code.TypeOf(param) != kAnyType)
        args.back() = build.Emit(Opcode::kUnbox, {args.back()}, code.TypeOf(param));
    }
    build.TailCall(id, std::move(args));
    return boxed_entries_[id] = module_.AddFunction(std::move(entry));
  }

  void Rewrite(FuncId id) {
    Function& fn = module_[id];
    absl::flat_hash_map<std::pair<FuncId, ValueId>, ValueId> params;
    for (size_t i = 0; i < captures_[id].size(); ++i)
      params[{captures_[id][i].function, captures_[id][i].value}] = fn.params()[i];
    const auto local = [&](FuncId owner, ValueId value) {
      return owner == id ? value : params.at({owner, value});
    };
    Substitution outers;
    Builder build(module_, fn);
    for (BlockId block : fn.blocks()) {
      for (InstId inst_id : build.Reopen(block)) {
        Inst& inst = fn[inst_id];
        if (inst.op == Opcode::kOuter)
          outers.Set(inst.result(), local(AsOuter(inst).function, AsOuter(inst).value));
        if (inst.op == Opcode::kOuter || inst.op == Opcode::kDefine) continue;
        if (Info(inst.op).immediate == Immediate::kFunction &&
            !captures_[inst.function()].empty()) {
          const bool boxes = inst.op == Opcode::kClosure && fn.TypeOf(inst.result()) == kAnyType;
          build.location = inst.location;
          ValueList values;
          for (const Scopes::Variable& variable : captures_[inst.function()]) {
            values.push_back(local(variable.function, variable.value));
            if (boxes && fn.TypeOf(values.back()) != kAnyType)
              values.back() = build.Emit(Opcode::kBox, {values.back()}, kAnyType);
          }
          inst.operands.insert(inst.operands.begin(), values.begin(), values.end());
          if (boxes) inst.set_function(BoxedEntry(inst.function()));
        }
        build.Keep(inst_id);
      }
    }
    outers.Apply(fn);
  }

  Module& module_;
  const Scopes scopes_;
  IdMap<FuncId, std::vector<Scopes::Variable>> captures_;
  IdMap<FuncId, FuncId> boxed_entries_;
};

}  // namespace

absl::StatusOr<ConvertClosuresStats> ConvertClosures(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, ConvertClosuresPass()));
  RemoveUnreachableCode(module);
  module.stage = Stage::kClosed;
  bool nests = false;
  for (FuncId id : module.functions()) nests |= module[id].parent.valid();
  const ConvertClosuresStats stats = nests ? Converter(module).Run() : ConvertClosuresStats();
  FixLifetimes(module);
  return stats;
}

Pass ConvertClosuresPass() {
  return DescribePass<ConvertClosuresStats>(
      {.name = "convert-closures",
       .summary = "lifts nested functions to the top level",
       .required = true,
       .first_stage = Stage::kOpen,
       .last_stage = Stage::kOpen},
      ConvertClosures,
      {{"functions_lifted", &ConvertClosuresStats::functions_lifted},
       {"values_captured", &ConvertClosuresStats::values_captured}});
}

}  // namespace reclaim
