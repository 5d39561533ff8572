#include "reclaim/tools/testing/lowering.h"

#include <map>

#include "reclaim/analysis/internal/local_flow.h"
#include "reclaim/analysis/internal/slot_uses.h"
#include "reclaim/analysis/redundant_params.h"
#include "reclaim/ir/edit.h"

namespace reclaim {
namespace {

// Removes the block parameters and instructions on which nothing with an effect depends.
void RemoveUnused(Function& fn, absl::FunctionRef<bool(const Inst&)> is_removable) {
  std::vector<Arc> needs = JumpArcs(fn);
  std::vector<uint32_t> roots;
  fn.ForEachInst([&](const Inst& inst) {
    for (ValueId operand : inst.operands)
      is_removable(inst) ? needs.push_back({operand.index, inst.result().index})
                         : roots.push_back(operand.index);
  });
  const std::vector<bool> used = ReachableFrom(Digraph(fn.num_values(), needs).Reversed(), roots);
  RemoveInstructions(
      fn, [&](const Inst& inst) { return is_removable(inst) && !used[inst.result().index]; });
  RemoveBlockParams(fn, [&](ValueId param) { return !used[param.index]; });
}

// Every block gets a parameter for every slot, and those that say nothing go again.
void Promote(Module& module, FuncId id, const SlotUses& uses) {
  Function& fn = module[id];
  std::map<ValueId, ValueId> current;
  for (ValueId value : fn.values()) {
    if (uses.Of(id, value) == SlotUses::Kind::kLocal) current[value] = {};
  }
  if (current.empty()) return;
  Builder build(module, fn);
  Substitution loads;
  for (BlockId block : fn.blocks()) {
    const std::vector<InstId> insts = build.Reopen(block);
    if (insts.empty()) continue;
    for (auto& [slot, value] : current) {
      const TypeId type = module[fn.TypeOf(slot)].element;
      value =
          block == Function::kEntry ? build.Undef(type) : fn.AddParam(block, type, fn[slot].name);
    }
    for (InstId inst_id : insts) {
      Inst& inst = fn[inst_id];
      if (inst.op == Opcode::kSlot && current.contains(inst.result())) continue;
      if (inst.operands.empty() || !current.contains(inst.operands[0])) {
        build.Keep(inst_id);
      } else if (inst.op == Opcode::kLoad) {
        loads.Set(inst.result(), current[inst.operands[0]]);
      } else {
        current[inst.operands[0]] = inst.operands[1];
        if (Value& stored = fn[inst.operands[1]]; !stored.name.valid())
          stored.name = fn[inst.operands[0]].name;
      }
      for (Edge& edge : inst.edges) {
        for (const auto& [slot, value] : current) edge.args.push_back(value);
      }
    }
  }
  loads.Apply(fn);
  RemoveUnused(fn, [](const Inst& inst) { return inst.op == Opcode::kUndef; });
  ReplaceBlockParams(fn, FindRedundantParams(fn));
}

// Edges skip blocks that only jump. A jump takes over its target, if that has no other way in or
// only returns.
void JoinBlocks(Function& fn) {
  for (uint32_t node : DepthFirstSearch(SuccessorGraph(fn), 0).postorder) {
    Inst& jump = fn.Terminator(BlockId(node));
    for (Edge& way : jump.edges) {
      const Inst& first = fn[fn[way.target].insts[0]];
      if (way.args.empty() && first.op == Opcode::kJump)
        way = {first.edges[0].target, first.edges[0].args, way.key};
    }
    if (jump.op != Opcode::kJump) continue;
    const Edge edge = jump.edges[0];
    const Inst& next = fn[fn[edge.target].insts[0]];
    if (next.op != Opcode::kReturn || next.operands != fn[edge.target].params) continue;
    jump = {.op = Opcode::kReturn,
            .operands = edge.args,
            .location = next.location,
            .block = jump.block};
  }
  RemoveUnreachableBlocks(fn);
  ReplaceBlockParams(fn, FindRedundantParams(fn));
  const Digraph predecessors = SuccessorGraph(fn).Reversed();
  for (uint32_t node : DepthFirstSearch(SuccessorGraph(fn), 0).preorder) {
    std::vector<InstId>& insts = fn[BlockId(node)].insts;
    while (!insts.empty() && fn[insts.back()].op == Opcode::kJump &&
           predecessors[fn[insts.back()].edges[0].target.index].size() == 1) {
      const Block next = std::exchange(fn[fn[insts.back()].edges[0].target], {});
      insts.pop_back();
      for (InstId id : next.insts) fn[insts.emplace_back(id)].block = BlockId(node);
    }
  }
}

template <typename Lower>
Pass ForEachBody(std::string_view name, Lower lower) {
  return {name, "", [lower](Module& module, Remarks*) {
            RemoveUnreachableCode(module);
            for (FuncId id : module.functions()) {
              if (!module[id].is_foreign()) lower(module, id);
            }
            return Statistics();
          }};
}

}  // namespace

Pass PromoteSlots() {
  return ForEachBody("promote-slots",
                     [](Module& module, FuncId id) { Promote(module, id, SlotUses(module)); });
}

Pass Straighten() {
  return ForEachBody("straighten", [](Module& module, FuncId id) {
    JoinBlocks(module[id]);
    RemoveUnused(module[id], [](const Inst& inst) {
      return inst.results.size() == 1 && Info(inst.op).effects == kNoEffect;
    });
  });
}

Pass TrustIndices(std::string function) {
  return {"trust-indices", "", [function = std::move(function)](Module& module, Remarks*) {
            module[module.FindFunction(function)].ForEachInst(
                [](Inst& inst) { inst.flags |= Info(inst.op).allowed_flags & kInBounds; });
            return Statistics();
          }};
}

}  // namespace reclaim
