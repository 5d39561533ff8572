#include "reclaim/transforms/count_references.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "reclaim/analysis/heap_cycles.h"
#include "reclaim/analysis/internal/borrows.h"
#include "reclaim/analysis/internal/tail_groups.h"
#include "reclaim/analysis/placement.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/clone.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/ownership.h"
#include "reclaim/ir/parallel.h"

namespace reclaim {
namespace {

bool BorrowsSomething(const Module& module, const Function& fn) {
  bool borrows = false;
  for (ValueId param : fn.params())
    borrows |= fn[param].convention.borrowed && module.IsReference(fn.TypeOf(param));
  return borrows;
}

void WrapBorrowingClosures(Module& module) {
  IdMap<FuncId, FuncId> wrappers(module.num_functions());
  for (FuncId id : module.functions()) {
    module[id].ForEachInst([&](Inst& inst) {
      if (inst.op != Opcode::kClosure || !BorrowsSomething(module, module[inst.function()])) return;
      FuncId& wrapper = wrappers[inst.function()];
      if (!wrapper.valid()) wrapper = AddOwningWrapper(module, inst.function());
      inst.set_function(wrapper);
    });
  }
}

// The signature of an export is fixed, so one that borrows leaves its body to an internal function.
void DetachBorrowingExports(Module& module) {
  IdMap<FuncId, FuncId> bodies(module.num_functions());
  for (FuncId id : module.functions()) {
    Function& fn = module[id];
    if (fn.linkage != Linkage::kExported || !BorrowsSomething(module, fn)) continue;
    bodies[id] = module.AddFunction(CloneFunction(module, id, "_body"));
    Builder build(module, fn);
    build.Reopen(Function::kEntry);
    build.TailCall(bodies[id], fn.params());
    RemoveUnreachableBlocks(fn);
  }
  for (FuncId id : module.functions()) {
    module[id].ForEachInst([&](Inst& inst) {
      if (IsCall(inst.op) && bodies.covers(inst.function()) && bodies[inst.function()].valid())
        inst.set_function(bodies[inst.function()]);
    });
  }
}

// Nothing can be released after a tail call, so it may borrow only what its own caller lent.
void KeepTailCallsFromBorrowing(Module& module) {
  const TailGroups tails(module);
  std::vector<FuncId> work;
  IdMap<FuncId, bool> queued(module.num_functions(), true);
  for (FuncId id : module.functions()) work.push_back(id);
  while (!work.empty()) {
    const FuncId id = work.back();
    work.pop_back();
    queued[id] = false;
    Function& fn = module[id];
    std::vector<const Inst*> calls;
    for (BlockId block : fn.blocks()) {
      if (fn[block].insts.empty() || fn.Terminator(block).op != Opcode::kTailCall) continue;
      const Inst& call = fn.Terminator(block);
      if (!BorrowsSomething(module, module[call.function()])) continue;
      if (tails.IsOnCycle(id, call)) {
        calls.push_back(&call);
      } else {
        DemoteTailCall(fn, block);
      }
    }
    if (calls.empty()) continue;
    const Borrows borrows(module, fn, FunctionAnalyses(fn).flow(),
                          [&](ValueId value) { return !module[fn.TypeOf(value)].is_static; });
    for (const Inst* call : calls) {
      Function& callee = module[call->function()];
      for (size_t i = 0; i < call->operands.size(); ++i) {
        if (borrows.KindOf(call->operands[i]) < Borrows::Kind::kOwned) continue;
        if (!std::exchange(callee[callee.params()[i]].convention, {}).borrowed) continue;
        if (!std::exchange(queued[call->function()], true)) work.push_back(call->function());
      }
    }
  }
}

absl::StatusOr<CountReferencesStats> RunWithRemarks(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, CountReferencesPass()));
  RemoveUnreachableCode(module);
  bool borrows = false;
  for (FuncId id : module.functions()) borrows |= BorrowsSomething(module, module[id]);
  if (borrows) {
    DetachBorrowingExports(module);
    WrapBorrowingClosures(module);
    KeepTailCallsFromBorrowing(module);
  }
  CountReferencesStats stats;
  for (const auto [id, write] : FindClosingWrites(module)) {
    module[id][write].flags = kClosingCycle;
    Say(remarks, Remark::Topic::kMayCloseCycle, module[id][write].location);
  }
  PrepareForOwnershipEdits(module);
  ForEachFunction(module, [&](FuncId id) {
    Function& fn = module[id];
    if (fn.is_foreign()) return;
    RemoveInstructions(fn, [&](const Inst& inst) {
      return inst.op == Opcode::kFree && IsCounted(module, fn, inst.operands[0]);
    });
    FunctionAnalyses analyses(fn);
    const OwnershipEdits edits = PlaceOwnership(
        module, fn, analyses, [&](ValueId value) { return !module[fn.TypeOf(value)].is_static; });
    const EditCounts counts = ApplyOwnershipEdits(module, fn, analyses.dominance(), edits);
    RemoveInstructions(fn, [](const Inst& inst) { return inst.op == Opcode::kKeep; });
    Tally(stats.retains, counts.retains);
    Tally(stats.releases, counts.releases);
    Tally(stats.edges_split, counts.edges_split);
  });
  module.stage = Stage::kExplicit;
  return stats;
}

}  // namespace

absl::StatusOr<CountReferencesStats> CountReferences(Module& module) {
  return RunWithRemarks(module, nullptr);
}

Pass CountReferencesPass() {
  return DescribePass<CountReferencesStats>(
      {.name = "count-references",
       .summary = "writes out retains and releases for all the rest",
       .required = true,
       .first_stage = Stage::kBuffered,
       .last_stage = Stage::kBuffered},
      RunWithRemarks,
      {{"retains", &CountReferencesStats::retains},
       {"releases", &CountReferencesStats::releases},
       {"edges_split", &CountReferencesStats::edges_split}});
}

}  // namespace reclaim
