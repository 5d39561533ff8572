#include "reclaim/transforms/recover_types.h"

#include <deque>
#include <map>

#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/internal/inferred_types.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/clone.h"
#include "reclaim/ir/edit.h"
#include "reclaim/transforms/retype.h"

namespace reclaim {
namespace {

using Use = InferredTypes::Use;

bool IsWorthTrying(const Module& module) {
  bool boxes = false, stores = false;
  for (FuncId id : module.functions()) {
    const Function& fn = module[id];
    if (fn.no_alloc && !fn.is_foreign()) return false;
    stores |= fn.scheme.valid();
    fn.ForEachInst([&](const Inst& inst) {
      boxes |= inst.op == Opcode::kBox && IsScalar(fn.TypeOf(inst.operands[0]));
      for (size_t i = 0; inst.op == Opcode::kConstruct && i < inst.operands.size(); ++i)
        stores |= fn.TypeOf(inst.operands[i]) == kAnyType;
    });
  }
  return boxes && stores;
}

// Whether it gives something empty or constant, which is as good made twice.
bool CanServeAnyType(const Module& module, const Function& fn, const Inst& inst) {
  if (inst.results.size() != 1 || !module.IsReference(fn.TypeOf(inst.result()))) return false;
  if (inst.op == Opcode::kGlobal) return module[inst.global()].lazy;
  if (inst.op != Opcode::kCall)
    return (inst.operands.empty() && inst.op == Opcode::kConstruct) || inst.op == Opcode::kUndef ||
           IsPlaceholder(module, fn, inst);
  const Function& callee = module[inst.function()];
  return callee.scheme.valid() && callee.pure && callee.no_copy && callee.results[0].unique;
}

// One `Nil` at the end of two lists would give them one type.
void GiveEachUseItsOwn(Module& module, Function& fn) {
  IdMap<ValueId, ValueList> copies(fn.num_values());
  IdMap<ValueId, bool> is_used(fn.num_values());
  fn.ForEachInst([&](Inst& inst) {
    ForEachUse(inst, [&](ValueId& use) {
      if (!std::exchange(is_used[use], true) || !fn[use].inst.valid() ||
          !CanServeAnyType(module, fn, fn[fn[use].inst]))
        return;
      const ValueId copy =
          copies[use].emplace_back(fn.AddValue({.type = fn.TypeOf(use), .name = fn[use].name}));
      use = copy;
    });
  });
  if (copies.size() == fn.num_values()) return;
  Builder build(module, fn);
  for (BlockId block : fn.blocks()) {
    for (InstId id : build.Reopen(block)) {
      build.Keep(id);
      if (fn[id].results.size() != 1) continue;
      for (ValueId copy : copies[fn[id].result()]) {
        Inst inst = fn[id];
        inst.results = {copy};
        fn.Append(block, std::move(inst));
      }
    }
  }
}

void Prepare(Module& module) {
  RemoveUnreachableCode(module);
  for (FuncId id : module.functions()) {
    Function& fn = module[id];
    if (fn.is_foreign()) continue;
    GiveEachUseItsOwn(module, fn);
    // A dense version may give a scalar.
    for (BlockId block : fn.blocks()) {
      if (!fn[block].insts.empty() && fn.Terminator(block).op == Opcode::kTailCall &&
          module[fn.Terminator(block).function()].scheme.valid())
        DemoteTailCall(fn, block);
    }
  }
}

struct Version {
  const Use* use;
  FuncId function;
  // Instructions, each with the version that it uses.
  std::vector<std::pair<InstId, uint32_t>> used;
};

class Recoverer {
 public:
  Recoverer(Module& module, bool is_polymorphic, Remarks* remarks)
      : module_(module),
        types_(module, is_polymorphic, remarks),
        has_version_(module.num_functions()) {}

  // Finds the versions, unless their copies would take more than `allowance` instructions.
  bool Plan(size_t allowance) {
    for (Use& root : types_.Roots()) VersionFor(std::move(root));
    for (size_t i = 0; i < versions_.size() && growth_ <= allowance; ++i) {
      Version& version = versions_[i];
      const Function& fn = module_[version.use->function];
      for (BlockId block : fn.blocks()) {
        for (InstId id : fn[block].insts) {
          if (std::optional<Use> use = types_.UseAt(*version.use, id))
            version.used.emplace_back(id, VersionFor(*std::move(use)));
        }
      }
    }
    return growth_ <= allowance;
  }

  RecoverTypesStats Apply() && {
    RecoverTypesStats stats;
    const CallGraph calls(module_);
    for (Version& version : versions_) {
      if (version.function.valid()) continue;
      version.function =
          module_.AddFunction(CloneFunction(module_, version.use->function, "_typed"));
      ++stats.versions_made;
    }
    Retyper retyper(module_, types_);
    for (const Version& version : versions_) {
      Link(version);
      retyper.RetypeValues(*version.use, module_[version.function],
                           /*keeps_signature=*/calls.IsClosureTarget(version.use->function));
    }
    for (const Version& version : versions_)
      retyper.RetypeCode(*version.use, module_[version.function]);
    stats.layouts_made = retyper.layouts_made();
    stats.dense_calls = retyper.dense_calls();
    return stats;
  }

 private:
  // The first version of a function takes its place.
  uint32_t VersionFor(Use use) {
    const auto [entry, is_new] = numbers_.try_emplace(std::move(use), versions_.size());
    if (!is_new) return entry->second;
    const FuncId original = entry->first.function;
    const bool is_copy = std::exchange(has_version_[original], true);
    if (is_copy) growth_ += module_[original].num_insts();
    versions_.push_back({&entry->first, is_copy ? FuncId() : original});
    return entry->second;
  }

  void Link(const Version& version) {
    for (const auto& [id, number] : version.used) {
      Inst& inst = module_[version.function][id];
      const FuncId used = versions_[number].function;
      if (inst.op != Opcode::kGlobal) {
        inst.set_function(used);
      } else if (Global global = module_[inst.global()];
                 std::exchange(global.initializer, used) != used) {
        GlobalId& copy = globals_[{inst.global(), used}];
        if (!copy.valid()) copy = module_.AddGlobal(global);
        inst.set_global(copy);
      }
    }
  }

  Module& module_;
  InferredTypes types_;
  IdMap<FuncId, bool> has_version_;
  std::map<Use, uint32_t> numbers_;
  std::deque<Version> versions_;
  std::map<std::pair<GlobalId, FuncId>, GlobalId> globals_;
  size_t growth_ = 0;
};

}  // namespace

absl::StatusOr<RecoverTypesStats> RecoverTypes(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, RecoverTypesPass()));
  if (!IsWorthTrying(module)) return RecoverTypesStats();
  Prepare(module);
  // Calls that each double the types below them would make exponentially many versions.
  const size_t allowance = 5000 + CountInstructions(module);
  if (Recoverer recoverer(module, /*is_polymorphic=*/true, remarks); recoverer.Plan(allowance))
    return std::move(recoverer).Apply();
  SayLimit(remarks, module.main.valid() ? module[module.main].location : Location(),
           "a version of each function for each layout would add more than ", allowance,
           " instructions, so all callers of a function must agree on what is unboxed");
  Recoverer recoverer(module, /*is_polymorphic=*/false, remarks);
  recoverer.Plan(allowance);
  return std::move(recoverer).Apply();
}

Pass RecoverTypesPass() {
  return DescribePass<RecoverTypesStats>(
      {.name = "recover-types",
       .summary = "stores scalars unboxed where an `any` never holds anything else",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      RecoverTypes,
      {{"layouts_made", &RecoverTypesStats::layouts_made},
       {"dense_calls", &RecoverTypesStats::dense_calls},
       {"versions_made", &RecoverTypesStats::versions_made}});
}

}  // namespace reclaim
