#include "reclaim/transforms/loop_under_constructors.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "reclaim/analysis/effects.h"
#include "reclaim/analysis/internal/tail_groups.h"
#include "reclaim/analysis/redundant_params.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

struct Site {
  InstId call;
  // From the returned cell inwards, each with the field that holds the next.
  std::vector<std::pair<InstId, size_t>> cells;
};

std::optional<Site> FindSite(const Module& module, FuncId id, BlockId block, const Effects& effects,
                             const IdMap<ValueId, uint32_t>& uses) {
  const Function& fn = module[id];
  const std::vector<InstId>& insts = fn[block].insts;
  if (insts.empty() || fn[insts.back()].op != Opcode::kReturn) return std::nullopt;
  size_t call = insts.size() - 1;
  while (fn[insts[call]].op != Opcode::kCall || fn[insts[call]].function() != id) {
    if (call == 0 || effects.Of(fn, fn[insts[call]]) != kNoEffect) return std::nullopt;
    --call;
  }
  Site site{insts[call]};
  ValueId inner = fn[site.call].result();
  for (size_t i = call + 1; i < insts.size(); ++i) {
    const Inst& inst = fn[insts[i]];
    const size_t position = std::ranges::find(inst.operands, inner) - inst.operands.begin();
    if (position == inst.operands.size()) continue;
    if (uses[inner] != 1) break;
    if (inst.op == Opcode::kReturn)
      return site.cells.empty() ? std::nullopt : std::optional(std::move(site));
    if (inst.op != Opcode::kConstruct || fn.TypeOf(inst.result()) != fn.results[0].type) break;
    for (ValueId field : inst.operands) {
      const Inst* sibling = fn.DefinedBy(field, Opcode::kCall);
      if (field != inner && sibling != nullptr && sibling->function() == id) return std::nullopt;
    }
    site.cells.emplace_back(insts[i], position);
    inner = inst.result();
  }
  return std::nullopt;
}

void Rewrite(Module& module, FuncId id, IdMap<BlockId, std::optional<Site>> sites) {
  Function& fn = module[id];
  const TypeId type = fn.results[0].type, hole_type = module.HoleType(type);
  const BlockId header = SplitEntry(fn, module.Intern("again"));
  sites.Grow(header) = std::exchange(sites[Function::kEntry], {});
  const ValueId hole = fn.AddParam(header, hole_type, module.Intern("hole"));
  Builder build(module, fn);
  build.Reopen(Function::kEntry);
  ValueList args = fn.params();
  args.push_back(build.Emit(Opcode::kHole, {}, hole_type));
  build.Jump(header, std::move(args));
  for (BlockId block : fn.blocks()) {
    if (fn[block].insts.empty() || !fn.Edges(block).empty() || IsDeadEnd(fn.Terminator(block).op))
      continue;
    const bool calls_itself =
        fn.Terminator(block).op == Opcode::kTailCall && fn.Terminator(block).function() == id;
    if (IsTail(fn.Terminator(block).op) && !calls_itself) DemoteTailCall(fn, block);
    const Inst& last = fn.Terminator(block);
    build.block = block;
    build.location = last.location;
    std::vector<InstId>& insts = fn[block].insts;
    insts.pop_back();
    if (!calls_itself && !sites[block]) {
      build.Return({build.Emit(Opcode::kFill, {hole, last.operands[0]}, type)});
      continue;
    }
    args = calls_itself ? last.operands : fn[sites[block]->call].operands;
    args.push_back(hole);
    if (!calls_itself) {
      const auto& cells = sites[block]->cells;
      std::erase(insts, sites[block]->call);
      const ValueId nothing = build.Undef(type);
      std::rotate(std::ranges::find(insts, cells[0].first), insts.end() - 1, insts.end());
      for (size_t i = cells.size(); i-- > 0;) {
        Inst& cell = fn[cells[i].first];
        cell.operands[cells[i].second] = nothing;
        args.back() =
            build
                .Add(MakeExtend(args.back(), {cell.result(), cell.ctor(), cells[i].second}),
                     {hole_type})
                .result();
      }
    }
    build.Jump(header, std::move(args));
  }
  ReplaceBlockParams(fn, FindRedundantParams(fn));
}

}  // namespace

absl::StatusOr<LoopUnderConstructorsStats> LoopUnderConstructors(Module& module) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, LoopUnderConstructorsPass()));
  std::vector<FuncId> functions = FunctionsWith(module, Opcode::kConstruct);
  std::erase_if(functions, [&](FuncId id) {
    return module[id].results.size() != 1 || !module.IsReference(module[id].results[0].type);
  });
  if (functions.empty()) return LoopUnderConstructorsStats();
  RemoveUnreachableCode(module);
  const Effects effects(module);
  const TailGroups tails(module);
  LoopUnderConstructorsStats stats;
  for (FuncId id : functions) {
    const Function& fn = module[id];
    IdMap<ValueId, uint32_t> uses(fn.num_values());
    bool is_eligible = true;
    fn.ForEachInst([&](const Inst& inst) {
      ForEachUse(inst, [&](ValueId use) { ++uses[use]; });
      const bool leaves =
          IsTail(inst.op) && (inst.op == Opcode::kTailApply || inst.function() != id);
      is_eligible &= inst.op != Opcode::kHole && !(leaves && tails.IsOnCycle(id, inst));
    });
    IdMap<BlockId, std::optional<Site>> sites(fn.num_blocks());
    int64_t found = 0;
    for (BlockId block : fn.blocks())
      found += is_eligible && (sites[block] = FindSite(module, id, block, effects, uses)) ? 1 : 0;
    if (found > 0) Rewrite(module, id, std::move(sites));
    stats.calls_looped += found;
  }
  return stats;
}

Pass LoopUnderConstructorsPass() {
  return DescribePass<LoopUnderConstructorsStats>(
      {.name = "loop-under-constructors",
       .summary = "turns recursion under a constructor into a loop",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kClosed},
      LoopUnderConstructors, {{"calls_looped", &LoopUnderConstructorsStats::calls_looped}});
}

}  // namespace reclaim
