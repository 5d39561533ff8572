#include "reclaim/transforms/remove_bounds_checks.h"

#include <map>
#include <utility>
#include <vector>

#include "reclaim/analysis/bounds.h"
#include "reclaim/base/status.h"
#include "reclaim/ir/builder.h"
#include "reclaim/ir/edit.h"
#include "reclaim/ir/parallel.h"
#include "reclaim/ir/views.h"

namespace reclaim {
namespace {

// Whether the value is not negative wherever it is computed, whatever checks have passed.
bool IsPlainlyASize(const Function& fn, ValueId value, const IdMap<ValueId, bool>& known) {
  if (!fn[value].inst.valid()) return false;
  const Inst& inst = fn[fn[value].inst];
  if (inst.op == Opcode::kAdd) return known[inst.operands[0]] && known[inst.operands[1]];
  return inst.op == Opcode::kDim || inst.op == Opcode::kSize ||
         (inst.op == Opcode::kConst && AsConst(inst).bits <= kMaxExtent);
}

RemoveBoundsChecksStats Improve(Module& module, Function& fn, Remarks* remarks) {
  bool keeps_a_check = false;
  RemoveBoundsChecksStats stats;
  FunctionAnalyses analyses(fn);
  const Bounds bounds(module, fn, analyses);
  Substitution same;
  IdMap<ValueId, bool> is_size(fn.num_values());
  IdMap<InstId, bool> removed(fn.num_insts());
  // Sizes that only an array knows are asked for once, where it is defined.
  std::map<std::pair<ValueId, int>, ValueId> asked;
  for (uint32_t node : analyses.dominance().preorder()) {
    for (InstId id : fn[BlockId(node)].insts) {
      Inst& inst = fn[id];
      if (inst.results.size() == 1)
        is_size[inst.result()] = IsPlainlyASize(fn, inst.result(), is_size);
      if (inst.op == Opcode::kDim) {
        const Shapes::Source source = bounds.shapes().Of(AsAxis(inst).array, AsAxis(inst).axis);
        ValueId size = source.value;
        if (source.axis >= 0)
          size = asked.try_emplace({source.value, source.axis}, inst.result()).first->second;
        if (size != inst.result()) same.Set(inst.result(), size);
        stats.sizes_resolved += source.value != inst.operands[0] ? 1 : 0;
        removed[id] = true;
      } else if (inst.op == Opcode::kSize ? is_size[inst.operands[0]]
                                          : inst.op == Opcode::kSameShape &&
                                                bounds.IsInBounds(inst, bounds.Before(id))) {
        if (inst.op == Opcode::kSize) same.Set(inst.result(), inst.operands[0]);
        removed[id] = true;
        ++stats.checks_removed;
      } else if (inst.op == Opcode::kRequire) {
        const auto test = bounds.AsRangeTest(inst.operands[0], bounds.Before(id));
        removed[id] = test && test->is_proved;
        stats.checks_removed += removed[id] ? 1 : 0;
      } else if ((Info(inst.op).allowed_flags & ~inst.flags & kInBounds) != 0 &&
                 bounds.IsInBounds(inst, bounds.Before(id))) {
        inst.flags = kInBounds;
        ++stats.checks_removed;
      }
      keeps_a_check |= (Info(inst.op).allowed_flags & ~inst.flags & kInBounds) != 0;
    }
  }
  if (keeps_a_check && bounds.too_long() != nullptr)
    SayLimit(remarks, bounds.too_long()->location, "this sum has more than ", Linear::kMaxTerms,
             " terms, so it proves no index right");
  Builder build(module, fn);
  for (BlockId block : fn.blocks()) {
    const auto ask = [&](const ValueList& defined) {
      for (ValueId array : defined) {
        for (auto entry = asked.lower_bound({array, 0});
             entry != asked.end() && entry->first.first == array; ++entry) {
          Inst dim =
              MakeAxisInst(Opcode::kDim, {array, static_cast<uint64_t>(entry->first.second)});
          dim.location = fn.LocationOf(entry->second);
          dim.results = {entry->second};
          fn.Append(block, std::move(dim));
        }
      }
    };
    const std::vector<InstId> insts = build.Reopen(block);
    ask(fn[block].params);
    for (InstId id : insts) {
      if (removed[id]) continue;
      build.Keep(id);
      ask(fn[id].results);
    }
  }
  same.Apply(fn);
  return stats;
}

absl::StatusOr<RemoveBoundsChecksStats> RunWithRemarks(Module& module, Remarks* remarks) {
  RECLAIM_RETURN_IF_ERROR(RequireStage(module, RemoveBoundsChecksPass()));
  RemoveBoundsChecksStats stats;
  if (!HasType(module, TypeKind::kArray)) return stats;
  ForEachFunction(module, remarks, [&](FuncId id, Remarks* own) {
    if (!HasArrays(module, module[id])) return;
    RemoveUnreachableBlocks(module[id]);
    const RemoveBoundsChecksStats counts = Improve(module, module[id], own);
    Tally(stats.checks_removed, counts.checks_removed);
    Tally(stats.sizes_resolved, counts.sizes_resolved);
  });
  return stats;
}

}  // namespace

absl::StatusOr<RemoveBoundsChecksStats> RemoveBoundsChecks(Module& module) {
  return RunWithRemarks(module, nullptr);
}

Pass RemoveBoundsChecksPass() {
  return DescribePass<RemoveBoundsChecksStats>(
      {.name = "remove-bounds-checks",
       .summary = "removes the array checks that symbolic bounds prove",
       .first_stage = Stage::kClosed,
       .last_stage = Stage::kBuffered},
      RunWithRemarks,
      {{"checks_removed", &RemoveBoundsChecksStats::checks_removed},
       {"sizes_resolved", &RemoveBoundsChecksStats::sizes_resolved}});
}

}  // namespace reclaim
