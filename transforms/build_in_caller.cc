#include "reclaim/transforms/build_in_caller.h"

#include "reclaim/analysis/call_graph.h"
#include "reclaim/analysis/internal/reusable_cells.h"
#include "reclaim/analysis/internal/uses.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/clone.h"
#include "reclaim/ir/edit.h"

namespace reclaim {
namespace {

// The constructor of the new cell that the function returns on every path, if there is one.
CtorId AlwaysBuilt(const Function& fn) {
  // More results than this go through memory twice, which costs what the reuse saves.
  constexpr size_t kWidest = 8;
  if (fn.is_foreign() || fn.results.size() != 1 || fn.no_alloc || fn.no_copy) return {};
  std::vector<const Inst*> cells;
  for (BlockId block : fn.blocks()) {
    if (fn[block].insts.empty() || !fn.Edges(block).empty() || IsDeadEnd(fn.Terminator(block).op))
      continue;
    const Inst& last = fn.Terminator(block);
    const Inst* cell =
        last.op == Opcode::kReturn ? fn.DefinedBy(last.operands[0], Opcode::kConstruct) : nullptr;
    if (cell == nullptr || cell->flags != 0 || cell->operands.empty() ||
        cell->operands.size() > kWidest || (!cells.empty() && cells[0]->ctor() != cell->ctor()))
      return {};
    cells.push_back(cell);
  }
  if (cells.empty()) return {};
  const IdMap<ValueId, uint32_t> uses = CountUses(fn);
  return std::ranges::all_of(cells, [&](const Inst* cell) { return uses[cell->result()] == 1; })
             ? cells[0]->ctor()
             : CtorId();
}

FuncId AddVersion(Module& module, FuncId original, CtorId ctor) {
  Function fn = CloneFunction(module, original, "_fields");
  fn.results.clear();
  for (const Field& field : module[ctor].fields) fn.results.push_back({field.type});
  IdMap<ValueId, bool> is_returned(fn.num_values());
  fn.ForEachInst([&](Inst& inst) {
    if (inst.op != Opcode::kReturn) return;
    is_returned[inst.operands[0]] = true;
    inst.operands = fn[fn[inst.operands[0]].inst].operands;
  });
  RemoveInstructions(fn, [&](const Inst& inst) {
    return inst.op == Opcode::kConstruct && is_returned[inst.result()];
  });
  return module.AddFunction(std::move(fn));
}

void Redirect(Module& module, Function& fn, const IdMap<InstId, FuncId>& versions,
              const IdMap<FuncId, CtorId>& built) {
  Builder build(module, fn);
  for (BlockId block : fn.blocks()) {
    for (InstId id : build.Reopen(block)) {
      const Inst& call = fn[id];
      if (!versions[id].valid()) {
        build.Keep(id);
        continue;
      }
      build.location = call.location;
      const CtorId ctor = built[call.function()];
      ValueList fields = build.Call(versions[id], call.operands);
      if (IsTail(call.op)) {
        build.Return({build.Construct(ctor, std::move(fields), fn.results[0].type)});
      } else {
        fn.Append(block, {.op = Opcode::kConstruct,
                          .symbol = ctor.index,
                          .operands = std::move(fields),
                          .location = call.location,
                          .results = call.results});
      }
    }
  }
}

}  // namespace

absl::StatusOr<BuildInCallerStats> BuildInCaller(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, BuildInCallerPass()));
  RemoveUnreachableCode(module);
  const CallGraph calls(module);
  const Layouts layouts(module);
  IdMap<FuncId, CtorId> built(module.num_functions());
  IdMap<FuncId, FuncId> version_of(module.num_functions());
  BuildInCallerStats stats;
  for (FuncId id : calls.BottomUp()) {
    Function& fn = module[id];
    if (std::ranges::any_of(calls.callees()[id.index],
                            [&](uint32_t callee) { return built[FuncId(callee)].valid(); })) {
      FunctionAnalyses analyses(fn);
      IdMap<InstId, FuncId> versions(fn.num_insts());
      const int64_t before = stats.calls_changed;
      for (InstId call : FindCallsThatCouldReuse(module, fn, analyses, layouts, built)) {
        const FuncId callee = fn[call].function();
        if (!version_of[callee].valid())
          version_of[callee] = AddVersion(module, callee, built[callee]);
        stats.calls_changed += std::exchange(versions[call], version_of[callee]).valid() ? 0 : 1;
      }
      if (stats.calls_changed > before) Redirect(module, fn, versions, built);
    }
    if (calls.IsRecursive(id) || calls.CallSites(id).empty() ||
        !(built[id] = AlwaysBuilt(fn)).valid())
      continue;
    FunctionAnalyses analyses(fn);
    if (!FindReusableCells(module, fn, analyses, layouts, nullptr).empty()) built[id] = {};
  }
  return stats;
}

Pass BuildInCallerPass() {
  return DescribePass<BuildInCallerStats>(
      {.name = "build-in-caller",
       .summary = "makes a callee's new cell in the caller, where one has just died",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      BuildInCaller, {{"calls_changed", &BuildInCallerStats::calls_changed}});
}

}  // namespace reclaim
